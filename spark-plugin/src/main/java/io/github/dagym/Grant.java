package io.github.dagym;

import java.util.List;

/** A policy's standing permission for a stage to run up to so many tasks at once. */
final class Grant {
  final SteeredTaskSet set;
  final int quota;

  Grant(SteeredTaskSet set, int quota) {
    this.set = set;
    this.quota = quota;
  }

  /** The greatest quota that a task set has been granted, or 0. */
  static int quota(List<Grant> grants, SteeredTaskSet set) {
    return grants.stream().filter(g -> g.set == set).mapToInt(g -> g.quota).max().orElse(0);
  }
}
