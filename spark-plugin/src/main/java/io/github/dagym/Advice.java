package io.github.dagym;

import java.util.ArrayList;
import java.util.List;

/** The answer to an {@link Ask}: the line {@code advice SERIAL HOLDS IDLE STAGE:QUOTA...}. */
final class Advice {
  final long serial;

  /** Whether the policy is one that ever holds slots: 1 or 0. */
  final boolean policyHolds;

  /** How many slots the policy holds idle once the grants are filled. */
  final int idle;

  /** Pairs of a stage's id and its quota, in the order of granting. */
  final List<int[]> grants = new ArrayList<>();

  /** Throws IllegalArgumentException if the line is anything else. */
  Advice(String line) {
    String[] words = line.split(" ");
    if (words.length < 4 || !words[0].equals("advice")) {
      throw new IllegalArgumentException("not advice");
    }
    serial = Long.parseLong(words[1]);
    policyHolds = Integer.parseInt(words[2]) != 0;
    idle = Integer.parseInt(words[3]);
    for (int i = 4; i < words.length; i++) {
      String[] pair = words[i].split(":");
      if (pair.length != 2) {
        throw new IllegalArgumentException("not a grant");
      }
      grants.add(new int[] {Integer.parseInt(pair[0]), Integer.parseInt(pair[1])});
    }
  }
}
