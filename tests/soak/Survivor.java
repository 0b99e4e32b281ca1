import java.io.File;
import java.io.RandomAccessFile;

/** Writes and reads back until the file "stop" exists, with garbage, and faults that the JVM handles. */
public class Survivor {
    static volatile byte[] garbage;

    public static void main(String[] arguments) throws Exception {
        try (RandomAccessFile file = new RandomAccessFile("java.data", "rw")) {
            for (long round = 0; !new File("stop").exists(); round++) {
                file.seek(0);
                file.writeLong(round);
                file.seek(0);
                if (file.readLong() != round)
                    System.exit(2);
                garbage = round % 500 == 0 ? null : new byte[4096];
                try {
                    garbage[0] = 1;
                } catch (NullPointerException expected) {
                    continue;
                }
            }
        }
    }
}
