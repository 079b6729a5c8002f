package io.github.dagym;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Properties;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.AsyncEventQueue;
import org.apache.spark.scheduler.LiveListenerBus;
import org.apache.spark.scheduler.Pool;
import org.apache.spark.scheduler.Schedulable;
import org.apache.spark.scheduler.SchedulableBuilder;
import org.apache.spark.scheduler.SchedulingMode;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.apache.spark.scheduler.TaskSetManager;
import org.apache.spark.util.Clock;
import scala.collection.JavaConverters;
import scala.collection.mutable.ArrayBuffer;
import scala.collection.mutable.HashMap;

/**
 * The way into Spark's scheduler, which has no public one.
 *
 * <p>In each round of offers Spark asks its root pool for a queue of task sets, and lets each take
 * all that it can. So two things change. Every new task set is replaced by a {@link
 * SteeredTaskSet}, which can decline a slot, and which keeps out of its pool's queue. And one more
 * pool, the gate, supplies the whole queue. Spark's own pools stay as they are, so its UI,
 * speculation and handling of lost executors do too.
 */
final class Hook {
  private static final String NAME = "dagym";

  final TaskSchedulerImpl scheduler;
  private final SparkContext context;
  private final Field builderField = field(TaskSchedulerImpl.class, "schedulableBuilder");
  private final Field clockField = field(TaskSetManager.class, "clock");
  private final HashMap<Object, HashMap<Object, TaskSetManager>> attemptsByStage;

  /** Finds what it needs and changes nothing, so that a failure leaves Spark as it was. */
  @SuppressWarnings("unchecked")
  Hook(SparkContext context) throws ReflectiveOperationException {
    if (!context.version().matches("(3\\.5|4)\\..*")) {
      throw new IllegalArgumentException("the plug-in needs Spark 3.5 or 4");
    }
    SteeredTaskSet.checkSpark();
    this.context = context;
    scheduler = (TaskSchedulerImpl) context.taskScheduler();
    attemptsByStage =
        (HashMap<Object, HashMap<Object, TaskSetManager>>)
            field(TaskSchedulerImpl.class, "taskSetsByStageIdAndAttempt").get(scheduler);
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  /** Gives a listener a queue of its own, where no listener of the user's can delay it. */
  AsyncEventQueue listen(SparkListener listener) throws ReflectiveOperationException {
    List<?> queues = (List<?>) field(LiveListenerBus.class, "queues").get(context.listenerBus());
    context.listenerBus().addToQueue(listener, NAME);
    return queues.stream()
        .map(AsyncEventQueue.class::cast)
        .filter(queue -> queue.name().equals(NAME))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("the listener got no queue"));
  }

  /** Counts the tasks that can run at once. It takes the backend's lock. */
  int slots() {
    return scheduler
        .backend()
        .maxNumConcurrentTasks(context.resourceProfileManager().defaultResourceProfile());
  }

  void install(Steering steering) throws IllegalAccessException {
    synchronized (scheduler) {
      SchedulableBuilder original = (SchedulableBuilder) builderField.get(scheduler);
      scheduler.rootPool().addSchedulable(new Gate(steering));
      builderField.set(scheduler, new Builder(original, steering));
    }
  }

  private final class Builder implements SchedulableBuilder {
    private final SchedulableBuilder original;
    private final Steering steering;

    Builder(SchedulableBuilder original, Steering steering) {
      this.original = original;
      this.steering = steering;
    }

    @Override
    public Pool rootPool() {
      return original.rootPool();
    }

    @Override
    public void buildPools() {}

    @Override
    public void addTaskSetManager(Schedulable manager, Properties properties) {
      Schedulable added = manager;
      try {
        if (steering.isOn()) {
          added = replace((TaskSetManager) manager);
        }
      } catch (IllegalAccessException | RuntimeException | LinkageError e) {
        steering.turnOff("cannot take over a task set: " + e);
      }
      original.addTaskSetManager(added, properties);
    }

    private SteeredTaskSet replace(TaskSetManager manager) throws IllegalAccessException {
      // Spark's own inner subclass only labels the log lines of streaming queries.
      Class<?> kind = manager.getClass();
      if (kind != TaskSetManager.class && kind.getEnclosingClass() != TaskSchedulerImpl.class) {
        throw new IllegalStateException("it is a " + kind.getName());
      }
      SteeredTaskSet set =
          new SteeredTaskSet(scheduler, manager, (Clock) clockField.get(manager), steering);
      attemptsByStage.apply(set.stageId()).update(set.taskSet().stageAttemptId(), set);
      steering.add(set);
      return set;
    }
  }

  private static final class Gate extends Pool {
    private final Steering steering;

    Gate(Steering steering) {
      super(NAME, SchedulingMode.FIFO(), 0, 1);
      this.steering = steering;
    }

    @Override
    public ArrayBuffer<TaskSetManager> getSortedTaskSetQueue() {
      if (!steering.isOn()) {
        return super.getSortedTaskSetQueue();
      }
      try {
        return toScala(steering.beginRound());
      } catch (RuntimeException | LinkageError e) {
        steering.turnOff("cannot share out the slots: " + e);
        return super.getSortedTaskSetQueue();
      }
    }

    /** This call is the same in Scala 2.12 and 2.13, so one jar serves both. */
    @SuppressWarnings("deprecation")
    private static ArrayBuffer<TaskSetManager> toScala(List<TaskSetManager> sets) {
      return (ArrayBuffer<TaskSetManager>)
          JavaConverters.asScalaBuffer(sets).<TaskSetManager>toBuffer();
    }
  }
}
