import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Compares the rate of empty tasks with the plug-in and without. The two take turns in one JVM, so
 * that both run the same compiled code.
 */
public final class Throughput {
  /** So many users each submit one job after another, of so many tasks. */
  private record Mix(int users, int tasks) {}

  private static final List<Mix> MIXES = List.of(new Mix(1, 1000), new Mix(8, 200), new Mix(1, 16));
  private static final int TURNS = 6;
  private static final long NANOS_PER_MIX = 3_000_000_000L;

  private Throughput() {}

  public static void main(String[] arguments) throws Exception {
    double[][] rates = new double[2][MIXES.size()];
    // The first turns only warm up. The order within a turn alternates, which cancels a drift.
    for (int turn = -1; turn < TURNS; turn++) {
      for (int arm : turn % 2 == 0 ? new int[] {0, 1} : new int[] {1, 0}) {
        String plugins = arm == 1 ? Application.PLUGIN : "";
        try (Application application = new Application("local[16]", "spark.plugins=" + plugins)) {
          rate(application.context, MIXES.get(0), NANOS_PER_MIX / 3);
          for (int i = 0; i < MIXES.size(); i++) {
            double rate = rate(application.context, MIXES.get(i), NANOS_PER_MIX);
            rates[arm][i] += turn < 0 ? 0 : rate / TURNS;
          }
        }
      }
    }
    System.out.println("| users | tasks in a job | stock Spark, tasks/s | plug-in | ratio |");
    System.out.println("|---|---|---|---|---|");
    for (int i = 0; i < MIXES.size(); i++) {
      Mix mix = MIXES.get(i);
      double stock = rates[0][i];
      double steered = rates[1][i];
      String row = "| %d | %d | %.0f | %.0f | %.2f |%n";
      System.out.printf(Locale.ROOT, row, mix.users, mix.tasks, stock, steered, steered / stock);
    }
  }

  private static double rate(JavaSparkContext context, Mix mix, long nanos) throws Exception {
    long start = System.nanoTime();
    Callable<Long> user =
        () -> {
          long tasks = 0;
          while (System.nanoTime() - start < nanos) {
            List<Integer> rows = new ArrayList<>(Collections.nCopies(mix.tasks, 0));
            tasks += context.parallelize(rows, mix.tasks).count();
          }
          return tasks;
        };
    ExecutorService users = Executors.newCachedThreadPool();
    long tasks = 0;
    for (Future<Long> done : users.invokeAll(Collections.nCopies(mix.users, user))) {
      tasks += done.get();
    }
    users.shutdown();
    return tasks * 1e9 / (System.nanoTime() - start);
  }
}
