# Prometheus alert rules for memrt. The first expects the scrape job to be named memrt.
# Rules for what a daemon does not use, such as Kafka, never fire.
groups:
  - name: memrt-daemon
    rules:
      - alert: MemrtDown
        expr: up{job="memrt"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"
          description: "Check that the daemon runs, and that its token for metrics has not expired."
      - alert: MemrtFailingRequests
        expr: sum without (route, code) (rate(memrt_http_requests_total{code=~"5.."}[5m])) / sum without (route, code) (rate(memrt_http_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} fails more than one request in twenty"
          description: "The daemon's log has the causes."
      - alert: MemrtErasureUnfinished
        expr: memrt_erasures_unfinished > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "An unfinished erasure holds up a tenant on {{ $labels.instance }}"
          description: "`memrt status` says which, and how to go on."

  - name: memrt-log
    rules:
      - alert: MemrtLogUnreadable
        expr: memrt_log_partition_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot read partition {{ $labels.partition }}, so answers are stale and appends fail"
          description: "Fix the brokers. If `memrt status` calls the log damaged, keep the data directories, which may be the best copy."
      - alert: MemrtLogBehind
        expr: memrt_log_partition_lag_records > 100000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is far behind on partition {{ $labels.partition }}"
          description: "Check its disk and network, or add daemons."
      - alert: MemrtLogSettingsChanged
        expr: memrt_log_warnings > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The log's topic has a setting that can lose events, or keep forgotten ones"
          description: "Restore the setting that `memrt status` names."
      - alert: MemrtLogHasForeignRecords
        expr: increase(memrt_log_foreign_records_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Another producer writes to partition {{ $labels.partition }} of the log's topic"
          description: "Take away its right to. Whoever can write there can forge events and tokens."

  - name: memrt-cluster
    rules:
      - alert: MemrtOutOfGroup
        expr: memrt_group_joined == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is out of touch with its group, and goes on with its last assignment"
          description: "`memrt status` on that machine has the broker's reason."
      - alert: MemrtGroupUnstable
        expr: changes(memrt_group_generation[15m]) > 10
        labels: {severity: warning}
        annotations:
          summary: "The daemons keep sharing out their partitions again"
          description: "Find the daemon that is restarting or starved, or raise --group-timeout."
      - alert: MemrtNoSpareDaemon
        expr: max by (job) (memrt_group_daemons) < 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One daemon runs alone"
          description: "Start another."
      - alert: MemrtForwardingFails
        expr: rate(memrt_forward_misses_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot reach another daemon"
          description: "Check --advertise and the certificate of the daemon that its log names."
      - alert: MemrtSlowToWarm
        expr: memrt_partitions_warming > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is still catching up on its partitions"
          description: "Add CPUs or daemons, or lower --standbys."

  - name: memrt-sources
    rules:
      - alert: MemrtSourceDown
        expr: memrt_source_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The source {{ $labels.source }} cannot be followed"
          description: "`memrt source list` says why."
      - alert: MemrtSourceBehind
        expr: memrt_source_behind == 1 and memrt_source_up == 1 and memrt_source_held_back_records == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Answers lack recent records of the source {{ $labels.source }}"
          description: "`memrt source list` shows its lag. Records are lost if that outgrows the topic's retention."
      - alert: MemrtSourceHeldBack
        expr: memrt_source_held_back_records > 0 and memrt_source_behind == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "An open transaction holds back the source {{ $labels.source }}"
          description: "Have its producer commit or abort it."

  - name: memrt-sinks
    rules:
      - alert: MemrtSinkDown
        expr: memrt_sink_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Nothing is published to {{ $labels.sink }}"
          description: "`memrt status` says why. The topic catches up by itself afterwards."
      - alert: MemrtSinkBehind
        expr: memrt_sink_lag_events > 10000 and memrt_sink_up == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.sink }} is far behind its table"
          description: "Check the plugin's lag, and the sink's brokers."
      - alert: MemrtSinkHasNoOwner
        expr: max by (job, sink) (memrt_sink_owned) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No daemon publishes {{ $labels.sink }}"
          description: "Give every daemon the same --sink."
      - alert: MemrtSinkSkipsRows
        expr: memrt_sink_skipped_rows > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.sink }} lacks rows of its table"
          description: "`memrt status` says why."

  - name: memrt-plugins
    rules:
      - alert: MemrtProjectionHalted
        expr: memrt_projections_halted > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The plugin {{ $labels.plugin }} has halted"
          description: "`memrt status` says why. Fix the plugin, raise its limit, or skip the event."
      - alert: MemrtProjectionBehind
        expr: memrt_projection_lag_events > 100000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The plugin {{ $labels.plugin }} is far behind the log"
          description: "Add CPUs or daemons, or lower --standbys."
      - alert: MemrtDrift
        expr: memrt_projection_drift > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Writers have moved from a type or field that the plugin {{ $labels.plugin }} reads"
          description: "`memrt status` names it. Upgrade the plugin or have the writer go back, or accept the loss with `memrt plugin dismiss`."

  - name: memrt-dead-letters
    rules:
      - alert: MemrtPluginDeadLetters
        expr: memrt_projection_dead_letters > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The plugin {{ $labels.plugin }} has passed over events, so its answers are partial"
          description: "`memrt plugin dead-letters {{ $labels.plugin }}` lists them."
      - alert: MemrtSourceDeadLetters
        expr: memrt_source_dead_letters > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Records of the source {{ $labels.source }} were refused or lost"
          description: "`memrt source dead-letters {{ $labels.source }}` lists them. Retry or dismiss them."
