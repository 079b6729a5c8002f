import java.io.File;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.FetchFailed;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.VoidFunction;
import org.apache.spark.deploy.worker.Worker;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.TaskLocality;
import scala.Option;
import scala.collection.Iterator;
import scala.reflect.ClassTag;
import scala.runtime.AbstractFunction1;

/**
 * Tests on local-cluster, whose executors are processes of their own. In each, something goes wrong
 * or is unusual, every job must end with the right result, and the plug-in must steer afterwards.
 */
final class FaultTests {
  private static final String CLUSTER = "local-cluster[2,2,512]";

  private FaultTests() {}

  private static Application start(String master, int executors, String... settings)
      throws Exception {
    Application app = new Application(master, settings);
    awaitExecutors(app, executors);
    app.awaitSteering(true);
    return app;
  }

  private static void awaitExecutors(Application app, int count) throws Exception {
    Application.await(
        "there are " + count + " executors",
        () -> app.context.sc().getExecutorIds().size() == count);
  }

  /** Records the ends of tasks. */
  private static final class Ends extends SparkListener {
    final List<SparkListenerTaskEnd> all = new CopyOnWriteArrayList<>();

    Ends(Application app) {
      app.context.sc().addSparkListener(this);
    }

    @Override
    public void onTaskEnd(SparkListenerTaskEnd end) {
      all.add(end);
    }

    void await(String claim, Predicate<SparkListenerTaskEnd> wanted) throws Exception {
      Application.await(claim, () -> all.stream().anyMatch(wanted));
    }
  }

  private interface Fault {
    void cause() throws Exception;
  }

  /** Causes a fault while jobs run, and waits for them. */
  private static void amidJobs(Application app, Fault fault) throws Exception {
    long before = app.metric("tasks");
    List<Future<Void>> jobs = app.startCrowd();
    Application.await("tasks start", () -> app.metric("tasks") > before + 4);
    fault.cause();
    Application.finish(jobs);
  }

  private static void signal(String name, ProcessHandle process) throws Exception {
    String command = "kill -" + name + " " + process.pid();
    Application.check(new ProcessBuilder("bash", "-c", command).start().waitFor() == 0, command);
  }

  private static void checkFallsBack(Application app) throws Exception {
    long before = app.metric("fallbacks");
    Application.finish(app.startCrowd());
    Application.check(app.metric("fallbacks") > before, "the slots were shared fairly");
  }

  static void advisorFails() throws Exception {
    Path advisor =
        Application.fakeAdvisor(
            "[[ -e instead ]] && exec bash instead \"$@\"\nexec ./real \"$@\"\n");
    Path instead = advisor.resolveSibling("instead");
    try (Application app = start(CLUSTER, 2, "spark.dagym.advisor=" + advisor)) {
      app.checkSteers();

      amidJobs(app, () -> Application.advisor().destroyForcibly());
      app.checkSteers();
      Application.check(app.metric("restarts") == 1, "the killed advisor was started again");

      ProcessHandle frozen = Application.advisor();
      amidJobs(
          app,
          () -> {
            signal("STOP", frozen);
            app.awaitSteering(false);
            checkFallsBack(app);
          });
      Application.await("the frozen advisor is replaced", () -> !frozen.isAlive());
      app.checkSteers();

      signal("STOP", Application.advisor());
      app.awaitSteering(false);
      signal("CONT", Application.advisor());
      app.checkSteers();
    }
    List<String> nonsense =
        List.of(
            "yes 'not advice'",
            "cat /dev/zero",
            "yes 'advice 0 0 0' | head -100000; cat >/dev/null",
            Application.answering("1 -7 99999:5 0:-3"),
            Application.answering("1 1"));
    try (Application app = start(CLUSTER, 2, "spark.dagym.advisor=" + advisor)) {
      for (String script : nonsense) {
        Files.writeString(instead, script + "\n");
        replaceAdvisor(app);
        checkFallsBack(app);
      }
      Files.delete(instead);
      replaceAdvisor(app);
      app.checkSteers();
    }
  }

  private static void replaceAdvisor(Application app) throws Exception {
    long restarts = app.metric("restarts");
    Application.advisors().forEach(ProcessHandle::destroyForcibly);
    Application.await("another advisor starts", () -> app.metric("restarts") > restarts);
  }

  static void sparkFails() throws Exception {
    try (Application app = start(CLUSTER, 2)) {
      Ends ends = new Ends(app);
      amidJobs(app, () -> failFetch(app));
      ends.await("a fetch failed", end -> end.reason() instanceof FetchFailed);
      app.checkSteers();

      amidJobs(app, () -> cancelJob(app));
      app.checkSteers();

      amidJobs(app, () -> runBarrier(app));
      app.checkSteers();

      VoidFunction<TaskContext> die =
          task -> {
            if (task.partitionId() == 0 && task.stageAttemptNumber() + task.attemptNumber() == 0) {
              Runtime.getRuntime().halt(1);
            }
          };
      amidJobs(app, () -> app.sum(8, Application.sleep(10), die));
      ends.await("an executor died", end -> end.reason().toString().contains("ExecutorLost"));
      awaitExecutors(app, 2);
      app.checkSteers();
    }
  }

  private static void failFetch(Application app) {
    app.sum(
        8,
        Application.sleep(10),
        task -> {
          if (task.partitionId() == 0 && task.stageAttemptNumber() == 0) {
            // Without its files, the executor fails every fetch from it.
            SparkEnv.get()
                .blockManager()
                .diskBlockManager()
                .getAllFiles()
                .foreach(new DeleteShuffle());
          }
        });
  }

  private static final class DeleteShuffle extends AbstractFunction1<File, Boolean> {
    @Override
    public Boolean apply(File file) {
      return file.getName().startsWith("shuffle_") && file.delete();
    }
  }

  private static void cancelJob(Application app) throws Exception {
    Ends ends = new Ends(app);
    Future<Void> doomed =
        app.submit(
            Map.of("spark.jobGroup.id", "doomed", "spark.job.interruptOnCancel", "true"),
            () -> app.sum(10_000, Application.sleep(100), Application.sleep(0)));
    ends.await("it is under way", end -> end.taskInfo().index() > 30);
    app.context.cancelJobGroup("doomed");
    try {
      Application.result(doomed);
      throw new AssertionError("the cancelled job ended well");
    } catch (ExecutionException e) {
      Application.check(e.getMessage().contains("cancelled"), "it was cancelled: " + e);
    }
  }

  private static final class Meet extends AbstractFunction1<Iterator<Integer>, Iterator<Integer>>
      implements Serializable {
    private static final long serialVersionUID = 1;

    @Override
    public Iterator<Integer> apply(Iterator<Integer> rows) {
      BarrierTaskContext.get().barrier();
      return rows;
    }
  }

  /** Its tasks need all four slots at once. */
  private static void runBarrier(Application app) {
    JavaRDD<Integer> numbers = app.numbers(4);
    ClassTag<Integer> type = numbers.classTag();
    long count = numbers.rdd().barrier().mapPartitions(new Meet(), false, type).count();
    Application.check(count == 4, "the barrier stage keeps its rows");
  }

  static void twoCoresForEachTask() throws Exception {
    try (Application app = start("local-cluster[1,4,512]", 1, "spark.task.cpus=2")) {
      app.checkSteers();
    }
  }

  /**
   * Spark only speculates on another host, so a second worker joins from another loopback address.
   */
  static void speculationAndLocality() throws Exception {
    String[] settings = {
      "spark.speculation=true", "spark.speculation.quantile=0.5", "spark.locality.wait=1h"
    };
    try (Application app = start("local-cluster[1,2,512]", 1, settings)) {
      RpcEnv worker = addWorker(app, "127.0.0.2");
      try {
        awaitExecutors(app, 2);
        checkLocality(app);
        checkSpeculation(app);
        app.checkSteers();
      } finally {
        worker.shutdown();
        worker.awaitTermination();
      }
    }
  }

  private static RpcEnv addWorker(Application app, String host) throws Exception {
    Object backend = app.context.sc().schedulerBackend();
    Field masters = backend.getClass().getDeclaredField("masters");
    masters.setAccessible(true);
    String folder = Files.createTempDirectory("worker").toString();
    return Worker.startRpcEnvAndEndpoint(
        host,
        0,
        0,
        2,
        512,
        (String[]) masters.get(backend),
        folder,
        Option.apply(2),
        app.context.getConf(),
        Option.empty());
  }

  private static void checkSpeculation(Application app) throws Exception {
    Ends ends = new Ends(app);
    VoidFunction<TaskContext> straggle =
        task -> {
          while (task.partitionId() == 0 && task.attemptNumber() == 0 && !task.isInterrupted()) {
            Thread.sleep(100);
          }
        };
    amidJobs(
        app, () -> Application.result(app.submit(Map.of(), () -> app.sum(8, straggle, t -> {}))));
    ends.await("a copy won", end -> end.taskInfo().speculative() && end.taskInfo().successful());
  }

  /**
   * The smallest job waits for one executor, and the others must get the slots that it passes up.
   */
  private static void checkLocality(Application app) throws Exception {
    JavaRDD<Integer> cached = app.numbers(1).cache();
    cached.count();
    JavaRDD<Integer> tied = cached.union(cached).union(cached);
    Ends ends = new Ends(app);
    Path signal = Files.createTempDirectory("locality").resolve("others-ended");
    String name = signal.toString();
    VoidFunction<TaskContext> outlast =
        task -> {
          while (!Files.exists(Path.of(name))) {
            Thread.sleep(50);
          }
        };
    long before = app.metric("tasks");
    Future<Long> local = app.submit(Map.of(), () -> Application.calling(outlast, tied).count());
    Application.await("it fills its executor", () -> app.metric("tasks") == before + 2);
    Application.result(
        app.submit(Map.of(), () -> Application.calling(t -> {}, app.numbers(40)).count()));
    Application.check(app.metric("tasks") >= before + 42, "the other job ran meanwhile");
    Files.createFile(signal);
    Application.check(Application.result(local) == 3, "the waiting job keeps its rows");
    ends.await("its last task ends", end -> end.taskInfo().index() == 2 && end.stageId() == 1);
    Application.check(
        ends.all.stream()
            .filter(end -> end.stageId() == 1 && !end.taskInfo().speculative())
            .allMatch(end -> end.taskInfo().taskLocality() == TaskLocality.PROCESS_LOCAL()),
        "its tasks ran where their data is");
  }

  /** The advisor would hold every slot, and executors must come and go all the same. */
  static void dynamicAllocation() throws Exception {
    Path holder = Application.fakeAdvisor(Application.answering("1 1000"));
    for (String advisor : List.of("", holder.toString())) {
      try (Application app =
          start(
              CLUSTER,
              0,
              "spark.dagym.advisor=" + advisor,
              "spark.dagym.maxWait=1h",
              "spark.dynamicAllocation.enabled=true",
              "spark.dynamicAllocation.shuffleTracking.timeout=1s",
              "spark.dynamicAllocation.executorIdleTimeout=2s")) {
        Future<Void> wide = app.submit(Map.of(), () -> app.sum(4, FaultTests::untilFour, t -> {}));
        Application.result(wide);
        Application.finish(app.startCrowd());
        if (advisor.isEmpty()) {
          app.checkSteers();
        }
        awaitExecutors(app, 0);
      }
    }
  }

  /** Waits until four tasks run at once, for which both executors must have come. */
  private static void untilFour(TaskContext task) throws Exception {
    Path folder =
        Path.of(SparkEnv.get().conf().get("spark.local.dir"), SparkEnv.get().conf().getAppId());
    Files.createDirectories(folder.resolve("task-" + task.partitionId()));
    while (folder.toFile().list().length < 4) {
      Thread.sleep(50);
    }
  }
}
