import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.VoidFunction;
import scala.Tuple2;

/** A Spark application with the plug-in, and what the tests do to one. */
final class Application implements AutoCloseable {
  static final String PLUGIN = "io.github.dagym.DagymPlugin";

  /** Long enough for a machine that is busy with other work. */
  static final long TIMEOUT_SECONDS = 180;

  final JavaSparkContext context;
  private final ExecutorService users = Executors.newCachedThreadPool();

  /** The settings are KEY=VALUE. */
  Application(String master, String... settings) {
    SparkConf conf = new SparkConf().setMaster(master).setAppName("test");
    conf.set("spark.plugins", PLUGIN);
    for (String setting : settings) {
      conf.set(setting.split("=", 2)[0], setting.split("=", 2)[1]);
    }
    context = new JavaSparkContext(conf);
  }

  @Override
  public void close() {
    users.shutdownNow();
    context.stop();
  }

  static void check(boolean holds, String claim) {
    if (!holds) {
      throw new AssertionError("it is not so that " + claim);
    }
  }

  static void await(String claim, Callable<Boolean> holds) throws Exception {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(TIMEOUT_SECONDS);
    while (!holds.call()) {
      check(System.nanoTime() < deadline, claim);
      Thread.sleep(20);
    }
  }

  static <T> T result(Future<T> future) throws Exception {
    return future.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
  }

  long metric(String name) {
    var source = context.sc().env().metricsSystem().getSourcesByName("plugin." + PLUGIN).head();
    return ((Number) source.metricRegistry().getGauges().get(name).getValue()).longValue();
  }

  void awaitSteering(boolean steering) throws Exception {
    await("steering is " + steering, () -> metric("steering") == (steering ? 1 : 0));
  }

  /** Runs work on a thread of its own, with local properties. */
  <T> Future<T> submit(Map<String, String> properties, Callable<T> work) {
    return users.submit(
        () -> {
          context.sc().setLocalProperties(new Properties());
          properties.forEach(context::setLocalProperty);
          return work.call();
        });
  }

  /** The numbers below tasks, one in each partition. */
  JavaRDD<Integer> numbers(int tasks) {
    return context.parallelize(IntStream.range(0, tasks).boxed().toList(), tasks);
  }

  /** Runs a job of two stages, whose tasks call a function, and checks its result. */
  Void sum(int tasks, VoidFunction<TaskContext> first, VoidFunction<TaskContext> second) {
    int sum =
        calling(first, numbers(tasks))
            .mapToPair(number -> new Tuple2<>(number % 4, number))
            .reduceByKey(Integer::sum, 4)
            .mapPartitions(
                rows -> {
                  second.call(TaskContext.get());
                  return rows;
                })
            .map(Tuple2::_2)
            .reduce(Integer::sum);
    check(sum == tasks * (tasks - 1) / 2, "the sum below " + tasks + " is " + sum);
    return null;
  }

  static <T> JavaRDD<T> calling(VoidFunction<TaskContext> function, JavaRDD<T> rows) {
    return rows.mapPartitions(
        partition -> {
          function.call(TaskContext.get());
          return partition;
        });
  }

  static VoidFunction<TaskContext> sleep(long millis) {
    return task -> Thread.sleep(millis);
  }

  /** Starts jobs of several sizes that compete for the slots. */
  List<Future<Void>> startCrowd() {
    List<Future<Void>> jobs = new ArrayList<>();
    for (int tasks : new int[] {24, 12, 6}) {
      jobs.add(submit(Map.of(), () -> sum(tasks, sleep(150), sleep(50))));
    }
    return jobs;
  }

  static void finish(List<Future<Void>> jobs) throws Exception {
    for (Future<Void> job : jobs) {
      result(job);
    }
  }

  /** Checks that the policy makes decisions about jobs, and that they end with the right sums. */
  void checkSteers() throws Exception {
    awaitSteering(true);
    long before = metric("decisions");
    await(
        "the policy decides",
        () -> {
          finish(startCrowd());
          return metric("decisions") > before;
        });
  }

  /** The advisor's process, if it is running, which is a child of this one. */
  static Stream<ProcessHandle> advisors() {
    return ProcessHandle.current()
        .children()
        .filter(child -> child.info().commandLine().orElse("").contains("--objective="));
  }

  static ProcessHandle advisor() {
    return advisors().findFirst().orElseThrow();
  }

  /** Writes a shell script to stand in for the advisor. The real one is beside it, as "real". */
  static Path fakeAdvisor(String script) throws IOException {
    Path folder = Files.createTempDirectory("advisor");
    String processor = System.getProperty("os.arch").replace("aarch64", "arm64");
    String resource = "/io/github/dagym/advisor-linux-" + processor;
    try (InputStream real = Application.class.getResourceAsStream(resource)) {
      Files.copy(real, folder.resolve("real"));
    }
    Path fake =
        Files.writeString(folder.resolve("fake"), "#!/bin/bash\ncd " + folder + "\n" + script);
    check(
        fake.toFile().setExecutable(true) && folder.resolve("real").toFile().setExecutable(true),
        "the scripts can be run");
    return fake;
  }

  /** A script that answers each ask with its serial number and then these words. */
  static String answering(String words) {
    return "sed -un 's/.*\"DagymAsk\",\"Serial\":\\([0-9]*\\).*/advice \\1 " + words + "/p'\n";
  }
}
