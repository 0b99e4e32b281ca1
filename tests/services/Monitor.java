import java.nio.file.Files;
import java.nio.file.Path;

/** Threads take turns at one monitor. With an argument, it first awaits the FIFO. */
public class Monitor {
    static final int THREADS = Integer.getInteger("threads", 3);
    static final int TURNS = Integer.getInteger("turns", 4);

    static synchronized void hold() throws InterruptedException {
        Thread.sleep(600 / THREADS / TURNS);
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments.length > 0) {
            hold(); // so that -Xcomp has compiled it
            System.out.println("ready");
            Files.newInputStream(Path.of("release")).read();
        }
        for (int i = 0; i < THREADS; i++)
            new Thread(() -> {
                try {
                    for (int turn = 0; turn < TURNS; turn++)
                        hold();
                } catch (InterruptedException stop) {
                    return;
                }
            }, "worker").start();
    }
}
