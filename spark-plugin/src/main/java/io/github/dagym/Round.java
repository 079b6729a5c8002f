package io.github.dagym;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.scheduler.TaskSetManager;

/** Holds task sets to a {@link Deal} while Spark makes one round of offers. */
final class Round {
  /** What becomes of the slots that no grant covers. */
  enum Uncovered {
    /** They stay idle, because the policy holds them or is about to answer. */
    IDLE,
    /** They are shared fairly, for want of advice. */
    FALL_BACK,
    /** There are none, or only one task set could use them. */
    UNCONTESTED
  }

  private final Deal deal;
  private final Uncovered uncovered;
  private final Set<SteeredTaskSet> hadTurn = new HashSet<>();
  private SteeredTaskSet current;
  private int leftInTurn;
  private int leftInRound;

  Round(Deal deal, Uncovered uncovered) {
    this.deal = deal;
    this.uncovered = uncovered;
    leftInRound = uncovered == Uncovered.IDLE ? deal.covered : Integer.MAX_VALUE;
  }

  List<TaskSetManager> queue() {
    List<TaskSetManager> queue = new ArrayList<>();
    deal.turns().forEach(hand -> queue.add(hand.set));
    return queue;
  }

  boolean mayLaunch(SteeredTaskSet set) {
    if (set != current) {
      current = set;
      leftInTurn = allowance(deal.hands.get(set), hadTurn.add(set));
    }
    return leftInTurn > 0 && (leftInRound > 0 || !set.isSteered());
  }

  private int allowance(Deal.Hand hand, boolean firstTurn) {
    if (hand == null || hand.dealt() == 0 || !firstTurn || deal.hands.size() == 1) {
      return Integer.MAX_VALUE;
    }
    return uncovered == Uncovered.IDLE ? hand.covered : hand.dealt();
  }

  /** Counts a task, and says whether it got its slot for want of advice. */
  boolean launched(SteeredTaskSet set) {
    leftInTurn--;
    leftInRound--;
    Deal.Hand hand = deal.hands.get(set);
    return uncovered == Uncovered.FALL_BACK && hand != null && hand.uncovered > 0;
  }
}
