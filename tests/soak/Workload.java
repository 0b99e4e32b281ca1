import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Threads that use files, collect garbage, fault on null and start children. Prints a sum. */
public class Workload {
    static long work(int number) throws Exception {
        Path path = Path.of("file" + number);
        long sum = 0;

        for (int round = 0; round < 500; round++) {
            Files.writeString(path, "text " + round * number);
            String text = round % 50 == 49 ? null : Files.readString(path);
            try {
                sum += text.hashCode();
            } catch (NullPointerException expected) {
                sum++;
            }
        }
        System.gc();
        return sum + new ProcessBuilder("sh", "-c", "exit " + number).start().waitFor();
    }

    public static void main(String[] arguments) throws Exception {
        var pool = Executors.newFixedThreadPool(8);
        var results = new ArrayList<Future<Long>>();
        long sum = 0;

        for (int i = 0; i < 16; i++) {
            int number = i;
            results.add(pool.submit(() -> work(number)));
        }
        for (var result : results)
            sum += result.get();
        pool.shutdown();
        System.out.println(sum);
    }
}
