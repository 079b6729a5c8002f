package io.github.dagym;

import java.util.List;
import java.util.StringJoiner;
import org.apache.spark.scheduler.SparkListenerEvent;

/**
 * A question for the advisor: what to do with the slots that no grant covers. One with no such slot
 * only shows that the advisor is alive. It travels through the listener's queue, so that the
 * advisor has heard of every job that it mentions.
 */
final class Ask implements SparkListenerEvent {
  final long serial;
  final long sentAt;
  final boolean needsDecision;
  final boolean mayHold;
  final int free;
  final int running;
  final String json;

  /** The deal is null if there is nothing to decide. */
  Ask(long serial, long sentAt, Deal deal, List<Grant> grants, boolean mayHold) {
    this.serial = serial;
    this.sentAt = sentAt;
    this.mayHold = mayHold;
    needsDecision = deal != null;
    free = needsDecision ? deal.free() : 0;
    running = needsDecision ? deal.running + deal.covered : 0;
    long time = System.currentTimeMillis();
    StringJoiner pools = new StringJoiner(",", "[", "]");
    if (deal != null) {
      deal.groups.stream()
          .filter(group -> group.uncovered > 0)
          .forEach(group -> pools.add(describe(deal, group, grants, time)));
    }
    json =
        "{\"Event\":\"DagymAsk\",\"Serial\":"
            + serial
            + (",\"Time\":" + time)
            + (",\"May Hold\":" + mayHold)
            + (",\"Pools\":" + pools + "}");
  }

  /** To the policy, a pool that shares the cluster with others is a cluster of its own. */
  private static String describe(Deal deal, Deal.Group group, List<Grant> grants, long time) {
    boolean alone = deal.groups.size() == 1;
    StringJoiner stages = new StringJoiner(",", "[", "]");
    for (Deal.Hand hand : group.hands) {
      SteeredTaskSet set = hand.set;
      if (!set.isZombie()) {
        stages.add(
            ("{\"ID\":" + set.stageId())
                + (",\"Unstarted\":" + (set.unstarted() - hand.covered))
                + (",\"Running\":" + (set.runningTasks() + hand.covered))
                + (",\"Running Time\":" + set.runningMillis(time))
                + (",\"Quota\":" + Grant.quota(grants, set))
                + (",\"Steered\":" + set.isSteered() + "}"));
      }
    }
    return ("{\"Slots\":" + (alone ? deal.slots : group.tasks))
        + (",\"Free\":" + (alone ? deal.free() : group.uncovered))
        + (",\"Stages\":" + stages + "}");
  }

  @Override
  public boolean logEvent() {
    return false;
  }
}
