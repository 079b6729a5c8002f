package io.github.dagym;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/**
 * Runs the advisor as a child process, and starts it again when it dies. They talk through the
 * child's standard streams, so there is no address at which anyone else could reach it, and it ends
 * when the driver does.
 */
final class Advisor {
  /** What becomes of the advisor's answers and of its end. */
  interface Client {
    void advise(Advice advice);

    void advisorStarted();

    void advisorEnded();

    void turnOff(String reason);
  }

  /** The advisor's exit status for a setting that it refuses, which a restart would not cure. */
  private static final int WRONG_USE = 2;

  private static final long FIRST_PAUSE_MILLIS = 500;
  private static final long LONGEST_PAUSE_MILLIS = 15_000;

  /** After a process that has lived this long, the pause is the shortest again. */
  private static final long SOUND_MILLIS = 5000;

  private static final int LONGEST_LINE = 1 << 20;
  private static final int MOST_MESSAGES = 100;

  volatile long restarts;

  private final Settings settings;
  private final Outbox outbox;
  private final Client client;
  private final String resource;
  private final Thread supervisor = Controller.daemon("advisor", this::supervise);
  private volatile Process process;
  private volatile String refusal = "";
  private volatile boolean stopped;

  Advisor(Settings settings, Outbox outbox, Client client) {
    this.settings = settings;
    this.outbox = outbox;
    this.client = client;
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    String processor = System.getProperty("os.arch").replace("aarch64", "arm64");
    resource = "advisor-" + system + "-" + processor;
    if (settings.advisor.isEmpty() && Advisor.class.getResource(resource) == null) {
      throw new IllegalArgumentException(
          "the jar has no " + resource + ": build one, and name it in spark.dagym.advisor");
    }
  }

  void start() {
    supervisor.start();
  }

  /** Ends the process, which is then started again. */
  void kill() {
    Process running = process;
    if (running != null) {
      running.destroyForcibly();
    }
  }

  void stop() {
    stopped = true;
    supervisor.interrupt();
    kill();
  }

  private void supervise() {
    long pause = FIRST_PAUSE_MILLIS;
    try {
      while (true) {
        long began = Steering.now();
        String cause = runOnce();
        if (stopped) {
          return;
        }
        client.advisorEnded();
        pause = Steering.now() - began > SOUND_MILLIS ? FIRST_PAUSE_MILLIS : pause;
        DagymPlugin.LOG.warn("dagym's advisor {}; it starts again in {} ms", cause, pause);
        Thread.sleep(pause);
        pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS);
        outbox.startOver();
        restarts++;
      }
    } catch (InterruptedException stopping) {
      kill();
    }
  }

  /** Returns why the process ended. */
  private String runOnce() throws InterruptedException {
    Process child;
    try {
      child = launch();
    } catch (IOException e) {
      return "could not start (" + e + ")";
    }
    client.advisorStarted();
    process = child;
    if (stopped) {
      throw new InterruptedException();
    }
    Thread writer = Controller.daemon("writer", () -> write(child));
    Thread logger = Controller.daemon("logger", () -> log(child.getErrorStream()));
    writer.start();
    logger.start();
    String fault = read(child.getInputStream());
    if (fault == null) {
      // It has closed its output, and its last words and exit status are about to follow.
      logger.join(1000);
      child.waitFor(1, TimeUnit.SECONDS);
    }
    int status = child.destroyForcibly().waitFor();
    writer.interrupt();
    writer.join(1000);
    if (status == WRONG_USE && !refusal.isEmpty()) {
      client.turnOff(refusal);
    }
    return fault != null ? fault : "ended with status " + status;
  }

  private Process launch() throws IOException {
    if (!settings.advisor.isEmpty()) {
      return launch(settings.advisor);
    }
    // Only this user can enter the folder, and a running program does not need its file.
    Path folder = Files.createTempDirectory("dagym");
    Path program = folder.resolve("dagym-advisor");
    try (InputStream packed = Advisor.class.getResourceAsStream(resource)) {
      Files.copy(packed, program);
      if (!program.toFile().setExecutable(true)) {
        throw new IOException("cannot make " + program + " executable");
      }
      return launch(program.toString());
    } finally {
      Files.deleteIfExists(program);
      Files.deleteIfExists(folder);
    }
  }

  private Process launch(String program) throws IOException {
    String policy = "--policy=" + settings.policy;
    String objective = "--objective=" + settings.objective;
    return new ProcessBuilder(program, policy, objective, "--history=" + settings.history).start();
  }

  private void write(Process child) {
    try {
      while (true) {
        child.getOutputStream().write(outbox.take().getBytes(StandardCharsets.UTF_8));
        child.getOutputStream().flush();
      }
    } catch (IOException | InterruptedException ended) {
      // The supervisor learns of the end from the other pipe.
    }
  }

  /** Passes on advice until there is no more. It returns what was wrong, or null at the end. */
  private String read(InputStream output) {
    try {
      Reader reader = reader(output);
      for (String line = readLine(reader); line != null; line = readLine(reader)) {
        client.advise(new Advice(line));
      }
      return null;
    } catch (IllegalArgumentException e) {
      return "talked nonsense";
    } catch (IOException e) {
      return "stopped answering";
    }
  }

  private void log(InputStream errors) {
    try {
      Reader reader = reader(errors);
      int count = 0;
      for (String line = readLine(reader); line != null; line = readLine(reader)) {
        if (line.startsWith("refused: ")) {
          refusal = line.substring("refused: ".length());
        } else if (line.startsWith("note: ") && count++ < MOST_MESSAGES) {
          DagymPlugin.LOG.info("dagym: {}", line.substring("note: ".length()));
        } else if (count++ < MOST_MESSAGES) {
          DagymPlugin.LOG.warn("dagym: {}", line);
        }
      }
    } catch (IOException ended) {
      // The supervisor learns of the end from the other pipe.
    }
  }

  private static Reader reader(InputStream stream) {
    return new BufferedReader(new InputStreamReader(stream, StandardCharsets.UTF_8));
  }

  /** Unlike BufferedReader's, this cuts off a line that would fill the driver's memory. */
  private static String readLine(Reader reader) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int c = reader.read(); c != '\n' && line.length() < LONGEST_LINE; c = reader.read()) {
      if (c < 0) {
        return null;
      }
      line.append((char) c);
    }
    return line.toString();
  }
}
