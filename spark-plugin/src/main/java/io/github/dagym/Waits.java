package io.github.dagym;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the queries that have gone without a slot for too long. It needs no advisor. */
final class Waits {
  private final long maxWaitMillis;
  private final Map<String, Long> lastServed = new HashMap<>();

  /** These keep the right to one slot for as long as they have a stage in the scheduler. */
  private final Set<String> starved = new HashSet<>();

  Waits(long maxWaitMillis) {
    this.maxWaitMillis = maxWaitMillis;
  }

  /** Lists the queries that are owed a slot, with the longest wait first. */
  List<String> overdue(Deal deal, long now) {
    lastServed.keySet().retainAll(deal.queries.keySet());
    starved.retainAll(deal.queries.keySet());
    List<String> overdue = new ArrayList<>();
    deal.queries.forEach(
        (query, count) -> {
          if (count.tasks > 0 || !lastServed.containsKey(query)) {
            lastServed.put(query, now);
          } else if (starved.contains(query) || now - lastServed.get(query) >= maxWaitMillis) {
            starved.add(query);
            overdue.add(query);
          }
        });
    overdue.sort(Comparator.comparing(lastServed::get));
    return overdue;
  }

  void served(String query, long now) {
    lastServed.put(query, now);
  }
}
