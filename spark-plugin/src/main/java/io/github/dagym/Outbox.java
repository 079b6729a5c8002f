package io.github.dagym;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The lines on their way to the advisor. Adding one never blocks. The starts of running queries are
 * kept too, for an advisor that has been restarted or has fallen too far behind.
 */
final class Outbox {
  /** Tells the advisor that it may have missed events of the queries that it knows. */
  private static final String GAP = "{\"Event\":\"DagymGap\"}\n";

  private static final int BATCH_CHARS = 64 << 10;
  private static final int MOST_CHARS = 16 << 20;

  private final Map<String, String> starts = new LinkedHashMap<>();
  private long startChars;
  private StringBuilder lines = new StringBuilder();
  private boolean due;
  private boolean gap;

  /** Adds a line, which may wait for others unless it is urgent. */
  synchronized void add(String line, boolean urgent) {
    if (lines.length() > MOST_CHARS) {
      startOver();
    }
    lines.append(line).append('\n');
    if (urgent || lines.length() >= BATCH_CHARS) {
      due = true;
      notifyAll();
    }
  }

  synchronized void addStart(String key, String line) {
    add(line, true);
    forget(key);
    starts.put(key, line);
    startChars += line.length();
    // Spark drops events under pressure, so an end may never come.
    for (Iterator<String> oldest = starts.values().iterator(); startChars > MOST_CHARS; ) {
      startChars -= oldest.next().length();
      oldest.remove();
    }
  }

  synchronized void addEnd(String key, String line) {
    add(line, false);
    forget(key);
  }

  private void forget(String key) {
    String line = starts.remove(key);
    startChars -= line == null ? 0 : line.length();
  }

  synchronized void startOver() {
    lines = new StringBuilder();
    gap = true;
  }

  /** Waits for lines to send. */
  synchronized String take() throws InterruptedException {
    while (!due) {
      wait();
    }
    StringBuilder batch = new StringBuilder();
    if (gap) {
      starts.values().forEach(line -> batch.append(line).append('\n'));
      batch.append(GAP);
    }
    batch.append(lines);
    lines = new StringBuilder();
    due = false;
    gap = false;
    return batch.toString();
  }
}
