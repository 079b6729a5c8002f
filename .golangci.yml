version: "2"

linters:
  default: standard
  # CI runs go vet as a step of its own.
  disable: [govet]
  enable: [depguard]
  settings:
    depguard:
      # CONTRIBUTING.md draws the floors that these rules hold apart. Tests may reach anywhere.
      rules:
        only-commands-use-commands:
          files: ["$all", "!**/cmd/**", "!**/internal/command/**", "!**/spark-plugin/**", "!$test"]
          deny:
            - {pkg: github.com/dagym/dagym/internal/command, desc: it is the top floor}
        below-lineup:
          files: ["**/internal/render/**", "**/internal/learner/**", "**/internal/jobs/**", "**/internal/numeric/**", "**/internal/file/**", "!$test"]
          deny:
            - {pkg: github.com/dagym/dagym/internal/lineup, desc: it is above this floor}
            - {pkg: github.com/dagym/dagym/catalog, desc: it is above this floor}
            - {pkg: github.com/dagym/dagym/server, desc: it is above this floor}
        below-render:
          files: ["**/internal/learner/**", "**/internal/jobs/**", "**/internal/numeric/**", "**/internal/file/**", "!$test"]
          deny:
            - {pkg: github.com/dagym/dagym/internal/render, desc: it is above this floor}
            - {pkg: github.com/dagym/dagym/report, desc: it is above this floor}
        below-learner:
          files: ["**/internal/jobs/**", "**/internal/numeric/**", "**/internal/file/**", "!$test"]
          deny:
            - {pkg: github.com/dagym/dagym/internal/learner, desc: it is above this floor}
            - {pkg: github.com/dagym/dagym/agent, desc: it is above this floor}
            - {pkg: github.com/dagym/dagym/features, desc: it is above this floor}
        ground-floor:
          files: ["**/internal/numeric/**", "**/internal/file/**", "!$test"]
          deny:
            - {pkg: github.com/dagym/dagym/internal/jobs, desc: it is above this floor}
            - {pkg: github.com/dagym/dagym/env, desc: it is above this floor}
            - {pkg: github.com/dagym/dagym/workload, desc: it is above this floor}
        before-agents:
          files: ["**/env/**/*.go", "**/env/*.go", "**/workload/*.go", "**/features/*.go", "!**/env/envtest/**", "!**/cmd/**", "!**/internal/**", "!$test"]
          deny:
            - {pkg: github.com/dagym/dagym/agent, desc: imports point left}
            - {pkg: github.com/dagym/dagym/catalog, desc: imports point left}
            - {pkg: github.com/dagym/dagym/report, desc: imports point left}
            - {pkg: github.com/dagym/dagym/server, desc: imports point left}
            - {pkg: github.com/dagym/dagym/internal/learner, desc: imports point left}
            - {pkg: github.com/dagym/dagym/internal/lineup, desc: imports point left}
            - {pkg: github.com/dagym/dagym/internal/render, desc: imports point left}
        models:
          files: ["**/env/*/*.go", "**/agent/*rules/*.go", "!**/env/simkit/**", "!**/env/envtest/**", "!$test"]
          deny:
            - {pkg: github.com/dagym/dagym/internal, desc: a model uses only what one in another module could}
  exclusions:
    presets: [std-error-handling]
    rules:
      # !(x > 0) refuses NaN, and its rewrite by De Morgan's law does not.
      - linters: [staticcheck]
        text: QF1001

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
