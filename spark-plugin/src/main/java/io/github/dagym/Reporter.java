package io.github.dagym;

import java.util.function.Consumer;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerExecutorAdded;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.TaskInfo;
import org.apache.spark.util.JsonProtocol;

/** Reports what happens as lines of an event log, which the advisor reads with the importer. */
final class Reporter extends SparkListener {
  // These are known by name, since an application need not have Spark SQL.
  private static final String SQL = "org.apache.spark.sql.execution.ui.SparkListenerSQLExecution";
  private static final String SQL_START = SQL + "Start";
  private static final String SQL_END = SQL + "End";

  private final Outbox outbox;
  private final Runnable clusterChanged;
  private final Consumer<String> turnOff;
  private volatile boolean stopped;

  Reporter(Outbox outbox, Runnable clusterChanged, Consumer<String> turnOff) {
    this.outbox = outbox;
    this.clusterChanged = clusterChanged;
    this.turnOff = turnOff;
  }

  void stop() {
    stopped = true;
  }

  @Override
  public void onJobStart(SparkListenerJobStart event) {
    report(() -> outbox.addStart("job " + event.jobId(), json(event)));
  }

  @Override
  public void onJobEnd(SparkListenerJobEnd event) {
    report(() -> outbox.addEnd("job " + event.jobId(), json(event)));
  }

  @Override
  public void onStageSubmitted(SparkListenerStageSubmitted event) {
    report(() -> outbox.add(json(event), false));
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd event) {
    report(
        () -> {
          if (event.taskInfo().successful()) {
            outbox.add(json(event), false);
          }
        });
  }

  @Override
  public void onExecutorAdded(SparkListenerExecutorAdded event) {
    clusterChanged.run();
  }

  @Override
  public void onExecutorRemoved(SparkListenerExecutorRemoved event) {
    clusterChanged.run();
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    String kind = event.getClass().getName();
    if (event instanceof Ask) {
      report(() -> outbox.add(((Ask) event).json, true));
    } else if (kind.equals(SQL_START)) {
      report(() -> outbox.addStart(execution(event), json(event)));
    } else if (kind.equals(SQL_END)) {
      report(() -> outbox.addEnd(execution(event), json(event)));
    }
  }

  private interface Report {
    void run() throws ReflectiveOperationException;
  }

  /** Spark logs a listener's exception and goes on, but an Error would stop the application. */
  private void report(Report report) {
    try {
      if (!stopped) {
        report.run();
      }
    } catch (ReflectiveOperationException | LinkageError e) {
      turnOff.accept("cannot read its events: " + e);
    } catch (StackOverflowError e) {
      DagymPlugin.LOG.warn("dagym cannot describe a plan this deep, and treats it as unknown");
    }
  }

  private static String execution(SparkListenerEvent event) throws ReflectiveOperationException {
    return "execution " + event.getClass().getMethod("executionId").invoke(event);
  }

  private static String json(SparkListenerEvent event) {
    return JsonProtocol.sparkEventToJsonString(event);
  }

  private static String json(SparkListenerStageSubmitted event) {
    return "{\"Event\":\"SparkListenerStageSubmitted\",\"Stage Info\":{\"Stage ID\":"
        + (event.stageInfo().stageId() + "}}");
  }

  /** Spark's own line, with all the task's metrics, would cost more than an empty task does. */
  private static String json(SparkListenerTaskEnd event) {
    TaskInfo task = event.taskInfo();
    return "{\"Event\":\"SparkListenerTaskEnd\",\"Task End Reason\":{\"Reason\":\"Success\"}"
        + (",\"Stage ID\":" + event.stageId())
        + (",\"Stage Attempt ID\":" + event.stageAttemptId())
        + (",\"Task Type\":\"" + event.taskType())
        + ("\",\"Task Info\":{\"Index\":" + task.index())
        + (",\"Launch Time\":" + task.launchTime())
        + (",\"Finish Time\":" + task.finishTime() + "}}");
  }
}
