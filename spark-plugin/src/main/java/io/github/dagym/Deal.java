package io.github.dagym;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.scheduler.Pool;
import org.apache.spark.scheduler.Schedulable;

/**
 * Who would get each slot that is free now. Overdue queries get one first. Each other slot goes to
 * the pool that Spark would choose, and in it to the earliest grant that has room. If none has, the
 * slot is uncovered, and is pencilled in for the query that runs the fewest tasks.
 */
final class Deal {
  /** A task set, and the slots that it is dealt. */
  static final class Hand {
    final SteeredTaskSet set;
    final Group group;
    final Count query;
    int covered;
    int uncovered;
    boolean dealtFirst;

    Hand(SteeredTaskSet set, Group group, Count query) {
      this.set = set;
      this.group = group;
      this.query = query;
    }

    int dealt() {
      return covered + uncovered;
    }

    boolean wantsMore() {
      return set.isSteered() && dealt() < set.unstarted();
    }
  }

  /** The tasks that a query runs or has been dealt. */
  static final class Count {
    int tasks;
  }

  /** A pool of the allocation file, or else all the other pools together. */
  static final class Group {
    final List<Hand> hands = new ArrayList<>();
    final Set<Pool> pools = new HashSet<>();
    int weight;
    int minShare;
    int tasks;
    int uncovered;
    boolean satisfied;

    boolean isBelowMinShare() {
      return tasks < minShare;
    }

    double usage() {
      return (double) tasks / (isBelowMinShare() ? minShare : weight);
    }
  }

  /** The order of Spark's FAIR mode. */
  private static final Comparator<Group> NEEDIEST =
      Comparator.comparing((Group group) -> !group.isBelowMinShare())
          .thenComparingDouble(Group::usage);

  private static final Comparator<Hand> FAIREST =
      Comparator.comparingInt((Hand hand) -> hand.query.tasks)
          .thenComparingInt(hand -> hand.set.priority())
          .thenComparingInt(hand -> hand.set.stageId());

  final Map<SteeredTaskSet, Hand> hands = new LinkedHashMap<>();
  final List<Group> groups = new ArrayList<>();
  final Map<String, Count> queries = new HashMap<>();
  final int slots;
  int running;
  int covered;
  int uncovered;

  /** The hands that go before all others, in order. */
  private final List<Hand> first = new ArrayList<>();

  /** Counts what runs. The task sets are in order of submission. */
  Deal(List<SteeredTaskSet> sets, Set<Schedulable> declaredPools, int slots) {
    this.slots = slots;
    Map<Pool, Group> groupOf = new HashMap<>();
    for (SteeredTaskSet set : sets) {
      Pool pool = set.parent();
      Group group = groupOf.computeIfAbsent(declaredPools.contains(pool) ? pool : null, this::open);
      if (group.pools.add(pool)) {
        group.weight += pool.weight();
        group.minShare += pool.minShare();
      }
      Hand hand = new Hand(set, group, queries.computeIfAbsent(set.queryId, id -> new Count()));
      hands.put(set, hand);
      group.hands.add(hand);
      group.tasks += set.runningTasks();
      hand.query.tasks += set.runningTasks();
      running += set.usesDefaultExecutors() ? set.runningTasks() : 0;
    }
  }

  private Group open(Pool pool) {
    groups.add(new Group());
    return groups.get(groups.size() - 1);
  }

  /** Deals the free slots. The overdue queries are listed with the longest wait first. */
  void deal(List<String> overdue, List<Grant> grants) {
    for (String query : overdue) {
      for (Hand hand : hands.values()) {
        boolean due = hand.set.queryId.equals(query) && hand.query.tasks == 0;
        if (due && hand.wantsMore() && free() > 0) {
          give(hand, true);
        }
      }
    }
    for (Group group = neediest(); group != null && free() > uncovered; group = neediest()) {
      Hand fairest = null;
      for (Hand hand : group.hands) {
        if (!hand.set.isSteered()) {
          putFirst(hand);
        } else if (hand.wantsMore() && (fairest == null || FAIREST.compare(hand, fairest) < 0)) {
          fairest = hand;
        }
      }
      Hand granted = group.uncovered == 0 ? earliestWithRoom(grants, group) : null;
      if (fairest == null) {
        group.satisfied = true;
      } else {
        give(granted != null ? granted : fairest, granted != null);
      }
    }
  }

  /** Counts the slots that run no task, and that no grant covers. */
  int free() {
    return Math.max(0, slots - running - covered);
  }

  private Group neediest() {
    return groups.stream().filter(group -> !group.satisfied).min(NEEDIEST).orElse(null);
  }

  private Hand earliestWithRoom(List<Grant> grants, Group group) {
    for (Grant grant : grants) {
      Hand hand = hands.get(grant.set);
      boolean ready = hand != null && hand.group == group && hand.wantsMore();
      if (ready && hand.set.runningTasks() + hand.covered < grant.quota) {
        return hand;
      }
    }
    return null;
  }

  private void give(Hand hand, boolean isCovered) {
    putFirst(hand);
    hand.query.tasks++;
    hand.group.tasks++;
    if (isCovered) {
      hand.covered++;
      covered++;
    } else {
      hand.uncovered++;
      hand.group.uncovered++;
      uncovered++;
    }
  }

  private void putFirst(Hand hand) {
    if (!hand.dealtFirst) {
      hand.dealtFirst = true;
      first.add(hand);
    }
  }

  /** Says whether a policy has anything to order: at least two task sets want slots. */
  boolean isContested() {
    return hands.keySet().stream().filter(SteeredTaskSet::isSteered).count() > 1;
  }

  /**
   * Lists the turns of a round. A task set may pass up its slots, to wait for a local one. So the
   * hands that were dealt are followed by all the others, and then come once more themselves.
   */
  List<Hand> turns() {
    List<Hand> turns = new ArrayList<>(first);
    hands.values().stream()
        .filter(hand -> !hand.dealtFirst)
        .sorted(Comparator.comparing((Hand hand) -> hand.group, NEEDIEST).thenComparing(FAIREST))
        .forEachOrdered(turns::add);
    if (hands.size() > 1) {
      first.stream().filter(hand -> hand.dealt() > 0).forEachOrdered(turns::add);
    }
    return turns;
  }
}
