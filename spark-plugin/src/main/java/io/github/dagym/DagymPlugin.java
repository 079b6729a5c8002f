package io.github.dagym;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets a dagym policy order the tasks of a Spark application. Name it in {@code spark.plugins}. */
public final class DagymPlugin implements SparkPlugin {
  static final Logger LOG = LoggerFactory.getLogger(DagymPlugin.class);

  /** Spark calls this by reflection. */
  public DagymPlugin() {}

  @Override
  public DriverPlugin driverPlugin() {
    return new Driver();
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return null;
  }

  private static final class Driver implements DriverPlugin {
    private SparkContext context;
    private Controller controller;

    @Override
    public Map<String, String> init(SparkContext context, PluginContext plugin) {
      this.context = context;
      hideFromExecutors(context.conf());
      return Collections.emptyMap();
    }

    /** Executors load every class in spark.plugins, and would die of one that they do not have. */
    private static void hideFromExecutors(SparkConf conf) {
      String others =
          Arrays.stream(conf.get("spark.plugins", "").split(","))
              .filter(name -> !name.trim().equals(DagymPlugin.class.getName()))
              .collect(Collectors.joining(","));
      conf.set("spark.plugins", others);
    }

    /** This is the first call at which the scheduler exists, and no job has been submitted yet. */
    @Override
    public void registerMetrics(String application, PluginContext plugin) {
      MetricRegistry metrics = plugin.metricRegistry();
      metrics.register("steering", (Gauge<Integer>) () -> isSteering() ? 1 : 0);
      try {
        controller = Controller.start(context, metrics);
      } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
        LOG.warn(
            "dagym is off, and Spark {} schedules as usual: {}",
            context.version(),
            e instanceof IllegalArgumentException ? e.getMessage() : "cannot hook it: " + e);
      }
    }

    private boolean isSteering() {
      return controller != null && controller.isSteering();
    }

    @Override
    public void shutdown() {
      if (controller != null) {
        controller.stop();
      }
    }
  }
}
