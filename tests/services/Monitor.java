import java.nio.file.Files;
import java.nio.file.Path;

/** Three threads take turns at one monitor. With an argument, it first awaits the FIFO. */
public class Monitor {
    static synchronized void hold() throws InterruptedException {
        Thread.sleep(50);
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments.length > 0) {
            System.out.println("ready");
            Files.newInputStream(Path.of("release")).read();
        }
        for (int i = 0; i < 3; i++)
            new Thread(() -> {
                try {
                    for (int turn = 0; turn < 4; turn++)
                        hold();
                } catch (InterruptedException stop) {
                    return;
                }
            }, "worker").start();
    }
}
