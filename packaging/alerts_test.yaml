# For `promtool test rules`. Two daemons are well, and then each rule's fault comes and stays.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="memrt", instance="a"}', values: 1+0x89 0+0x90}
      - {series: 'memrt_http_requests_total{route="recall", code="200"}', values: 0+100x180}
      - {series: 'memrt_http_requests_total{route="recall", code="503"}', values: 0+1x89 90+50x90}
      - {series: memrt_erasures_unfinished, values: 0+0x89 1+0x90}
      - {series: 'memrt_log_partition_up{partition="0"}', values: 1+0x89 0+0x90}
      - {series: 'memrt_log_partition_lag_records{partition="0"}', values: 50+0x89 200000+0x90}
      - {series: memrt_log_warnings, values: 0+0x89 1+0x90}
      - {series: 'memrt_log_foreign_records_total{partition="0"}', values: 3+0x89 3+1x90}
      - {series: memrt_group_joined, values: 1+0x89 0+0x90}
      - {series: memrt_group_generation, values: 4+0x89 4+1x90}
      - {series: 'memrt_group_daemons{instance="a"}', values: 2+0x89 1+0x90}
      - {series: memrt_forward_misses_total, values: 2+0x89 2+1x90}
      - {series: memrt_partitions_warming, values: 0+0x89 1+0x90}
      - {series: 'memrt_source_up{source="down"}', values: 1+0x89 0+0x90}
      - {series: 'memrt_source_behind{source="down"}', values: 0+0x89 1+0x90}
      - {series: 'memrt_source_held_back_records{source="down"}', values: 0+0x180}
      - {series: 'memrt_source_up{source="slow"}', values: 1+0x180}
      - {series: 'memrt_source_behind{source="slow"}', values: 0+0x89 1+0x90}
      - {series: 'memrt_source_held_back_records{source="slow"}', values: 0+0x180}
      - {series: 'memrt_source_up{source="held"}', values: 1+0x180}
      - {series: 'memrt_source_behind{source="held"}', values: 0+0x89 1+0x90}
      - {series: 'memrt_source_held_back_records{source="held"}', values: 7+0x180}
      - {series: 'memrt_source_dead_letters{source="slow"}', values: 0+0x89 1+0x90}
      - {series: 'memrt_sink_up{sink="down"}', values: 1+0x89 0+0x90}
      - {series: 'memrt_sink_lag_events{sink="down"}', values: 0+0x89 20000+0x90}
      - {series: 'memrt_sink_up{sink="slow"}', values: 1+0x180}
      - {series: 'memrt_sink_lag_events{sink="slow"}', values: 20+0x89 20000+0x90}
      - {series: 'memrt_sink_owned{sink="slow", instance="a"}', values: 1+0x89 0+0x90}
      - {series: 'memrt_sink_owned{sink="slow", instance="b"}', values: 0+0x180}
      - {series: 'memrt_sink_skipped_rows{sink="slow"}', values: 0+0x89 1+0x90}
      - {series: 'memrt_projections_halted{plugin="totals"}', values: 0+0x89 1+0x90}
      - {series: 'memrt_projection_lag_events{plugin="totals"}', values: 50+0x89 200000+0x90}
      - {series: 'memrt_projection_drift{plugin="totals"}', values: 0+0x89 1+0x90}
      - {series: 'memrt_projection_dead_letters{plugin="totals"}', values: 0+0x89 1+0x90}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 89m, exp_samples: []}
      # Every rule fires, and none twice.
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 180m
        exp_samples: [{labels: "{}", value: 24}]
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 180m
        exp_samples: [{labels: "{}", value: 24}]
