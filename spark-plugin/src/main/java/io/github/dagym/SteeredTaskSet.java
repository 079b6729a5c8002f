package io.github.dagym;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Properties;
import org.apache.spark.resource.ResourceProfile;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.apache.spark.scheduler.TaskSet;
import org.apache.spark.scheduler.TaskSetManager;
import org.apache.spark.util.Clock;
import scala.Enumeration;
import scala.Option;
import scala.Tuple3;
import scala.collection.Iterator;
import scala.collection.immutable.Map;
import scala.collection.mutable.ArrayBuffer;
import scala.math.BigDecimal;

/** One attempt at a stage, which takes a slot only if {@link Steering} lets it. */
@SuppressWarnings({"rawtypes", "unchecked"}) // The types in an offer differ between versions.
final class SteeredTaskSet extends TaskSetManager {
  /** No task, and not for want of locality, so that the locality wait is not used up. */
  private static final Tuple3 DECLINED = new Tuple3<>(Option.empty(), false, -1);

  private static MethodHandle sparkOffer;

  /** The id that the task sets of one query share. */
  final String queryId;

  private final Steering steering;
  private final boolean special;
  private int unstarted;

  // The constructor of the superclass already clears this, so it has no initial value here.
  private boolean counted;

  SteeredTaskSet(
      TaskSchedulerImpl scheduler, TaskSetManager original, Clock clock, Steering steering) {
    super(
        scheduler,
        original.taskSet(),
        original.maxTaskFailures(),
        scheduler.healthTrackerOpt(),
        clock);
    this.steering = steering;
    queryId = queryId(taskSet());
    special = isBarrier() || !usesDefaultExecutors() || isPipelined(taskSet());
  }

  /** Finds Spark's resourceOffer, and checks that this class overrides it. */
  static void checkSpark() throws ReflectiveOperationException {
    Method[] offers =
        Arrays.stream(TaskSetManager.class.getMethods())
            .filter(method -> method.getName().equals("resourceOffer"))
            .toArray(Method[]::new);
    if (offers.length != 1 || offers[0].getReturnType() != Tuple3.class) {
      throw new NoSuchMethodException("TaskSetManager.resourceOffer has changed");
    }
    Class<?>[] parameters = offers[0].getParameterTypes();
    SteeredTaskSet.class.getDeclaredMethod("resourceOffer", parameters);
    MethodType type = MethodType.methodType(Tuple3.class, parameters);
    sparkOffer =
        MethodHandles.lookup()
            .findSpecial(TaskSetManager.class, "resourceOffer", type, SteeredTaskSet.class);
  }

  private static String queryId(TaskSet set) {
    Properties properties = set.properties() == null ? new Properties() : set.properties();
    String execution = properties.getProperty("spark.sql.execution.id");
    String root = properties.getProperty("spark.sql.execution.root.id", execution);
    return root != null ? "query " + root : "job " + set.priority();
  }

  private static boolean isPipelined(TaskSet set) {
    try {
      return (Boolean) TaskSet.class.getMethod("isPipelined").invoke(set);
    } catch (ReflectiveOperationException beforeSpark43) {
      return false;
    }
  }

  /** This overrides Spark's method up to version 4.2. */
  public Tuple3 resourceOffer(
      String executor, String host, Enumeration.Value locality, int cpus, Map resources) {
    return offer(executor, host, locality, cpus, resources);
  }

  /** This overrides it from 4.3, where a task can take a fraction of a core. */
  public Tuple3 resourceOffer(
      String executor, String host, Enumeration.Value locality, BigDecimal cpus, Map resources) {
    return offer(executor, host, locality, cpus, resources);
  }

  private Tuple3 offer(
      String executor, String host, Enumeration.Value locality, Object cpus, Map resources) {
    if (!steering.mayLaunch(this)) {
      return DECLINED;
    }
    Tuple3 answer;
    try {
      answer = (Tuple3) sparkOffer.invoke(this, executor, host, locality, cpus, resources);
    } catch (Throwable e) {
      throw SteeredTaskSet.<RuntimeException>unchanged(e);
    }
    if (((Option) answer._1()).isDefined() && !isBarrier()) {
      boolean speculative = copiesRunning()[(Integer) answer._3()] > 1;
      unstarted -= speculative ? 0 : 1;
      steering.launched(this);
    }
    return answer;
  }

  /** Spark catches some of its own checked exceptions, so they must not be wrapped. */
  private static <T extends Throwable> T unchanged(Throwable e) throws T {
    throw (T) e;
  }

  @Override
  public ArrayBuffer<TaskSetManager> getSortedTaskSetQueue() {
    return steering.isOn() ? new ArrayBuffer<>() : super.getSortedTaskSetQueue();
  }

  @Override
  public void addPendingTask(int index, boolean resolveRacks, boolean speculative) {
    counted = false;
    super.addPendingTask(index, resolveRacks, speculative);
  }

  @Override
  public void markPartitionCompleted(int partition) {
    counted = false;
    super.markPartitionCompleted(partition);
  }

  /** Counts the tasks that wait for a slot. Spark's own lists of them are cleaned only lazily. */
  int unstarted() {
    if (isZombie()) {
      return 0;
    }
    if (!counted || isBarrier()) {
      counted = true;
      unstarted = 0;
      for (int i = 0; i < numTasks(); i++) {
        unstarted += copiesRunning()[i] == 0 && !successful()[i] ? 1 : 0;
      }
    }
    return unstarted;
  }

  /**
   * Says whether a policy decides when its tasks start. Tasks that must start together, tasks that
   * need other resources than a slot, and speculative copies are left to Spark.
   */
  boolean isSteered() {
    return !special && unstarted() > 0;
  }

  boolean usesDefaultExecutors() {
    return taskSet().resourceProfileId() == ResourceProfile.DEFAULT_RESOURCE_PROFILE_ID();
  }

  boolean isOver() {
    return isZombie() && runningTasks() == 0;
  }

  /** Adds up the milliseconds for which its running tasks have run. */
  long runningMillis(long now) {
    long total = 0;
    for (Iterator<Object> tasks = runningTasksSet().iterator(); tasks.hasNext(); ) {
      total += Math.max(0, now - taskInfos().apply(tasks.next()).launchTime());
    }
    return total;
  }
}
