# Generated from operator/kafkalistener/monitoring by `make generate`. Do not edit.
groups:
- name: kafkalistener
  rules:
  - record: listener:kafkalistener_alerts_enabled:last
    expr: |-
      (
        max without (container, endpoint, instance, job, pod) (kafkalistener_alerts_enabled)
        or on (namespace, listener) (max without (container, endpoint, instance, job, pod) (last_over_time(kafkalistener_alerts_enabled[3m])) unless on () (kafkalistener_leader == 1 and kafkalistener_leader offset 1m == 1))
      ) == 1
  - record: listener:kafkalistener_watched:bool
    expr: max by (namespace, listener) ((kafkalistener_kafka_up == 1 and kafkalistener_kafka_up offset 1m == 1)
      or kafkalistener_condition{condition="Consuming", status="False", reason=~"Suspended"})
  - alert: KafkaListenerOperatorDown
    expr: absent(kafkalistener_leader == 1)
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: No KafkaListener operator is at work
      description: 'Consumers go on, but none is scaled, woken or watched. Run: kubectl get pods -A -l app.kubernetes.io/name=kafkalistener'
      runbook_url: docs/alerts.md#kafkalisteneroperatordown
  - alert: KafkaListenerKafkaUnreadable
    expr: |-
      listener:kafkalistener_alerts_enabled:last and on (namespace, listener) (
        (kafkalistener_kafka_up == 0 unless on (namespace, listener) kafkalistener_condition{condition="Stalled", status="True", reason=~"GroupInUse|GroupNotAllowed"} unless on (namespace, listener) kafkalistener_condition{condition="Consuming", status="False", reason=~"Suspended"})
        or (ALERTS{alertname="KafkaListenerKafkaUnreadable", alertstate="firing"} unless on (namespace, listener) listener:kafkalistener_watched:bool)
      )
    for: 1m
    labels:
      severity: '{{ or $labels.severity "critical" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.listener }} cannot be watched or scaled, since Kafka cannot be
        read'
      description: 'Consuming: {{ with printf "kafkalistener_condition{namespace=%q,listener=%q,condition=''Consuming''}"
        $labels.namespace $labels.listener | query }}{{ first . | label "reason" }}{{ end }}. Run: kubectl kafkalistener
        status {{ $labels.listener }} -n {{ $labels.namespace }}'
      runbook_url: docs/alerts.md#kafkalistenerkafkaunreadable
  - alert: KafkaListenerStalled
    expr: |-
      listener:kafkalistener_alerts_enabled:last and on (namespace, listener) (
        (kafkalistener_condition{condition="Stalled", status="True"} unless on (namespace, listener) (kafkalistener_kafka_up == 0 unless on (namespace, listener) kafkalistener_condition{condition="Stalled", status="True", reason=~"GroupInUse|GroupNotAllowed"}))
        or (ALERTS{alertname="KafkaListenerStalled", alertstate="firing"} unless on (namespace, listener) listener:kafkalistener_watched:bool)
      )
      unless on (namespace, listener) ALERTS{alertname="KafkaListenerKafkaUnreadable", alertstate="firing"}
    for: 1m
    labels:
      severity: '{{ or $labels.severity "critical" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.listener }} has a spec that cannot be carried out'
      description: 'Stalled: {{ with printf "kafkalistener_condition{namespace=%q,listener=%q,condition=''Stalled''}"
        $labels.namespace $labels.listener | query }}{{ first . | label "reason" }}{{ end }}. Run: kubectl kafkalistener
        status {{ $labels.listener }} -n {{ $labels.namespace }}'
      runbook_url: docs/alerts.md#kafkalistenerstalled
  - alert: KafkaListenerCrashLooping
    expr: |-
      listener:kafkalistener_alerts_enabled:last and on (namespace, listener) (
        (kafkalistener_condition{condition="GroupStable", status="False", reason=~"CrashLoop"} unless on (namespace, listener) kafkalistener_condition{condition="Stalled", status="True"})
        or (ALERTS{alertname="KafkaListenerCrashLooping", alertstate="firing"} unless on (namespace, listener) listener:kafkalistener_watched:bool)
      )
      unless on (namespace, listener) ALERTS{alertname=~"KafkaListener(KafkaUnreadable|Stalled)", alertstate="firing"}
    for: 1m
    labels:
      severity: '{{ or $labels.severity "critical" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.listener }} has a pod that restarts again and again'
      description: 'Run: kubectl kafkalistener status {{ $labels.listener }} -n {{ $labels.namespace }}'
      runbook_url: docs/alerts.md#kafkalistenercrashlooping
  - alert: KafkaListenerRecordFailing
    expr: |-
      listener:kafkalistener_alerts_enabled:last and on (namespace, listener) (
        (kafkalistener_condition{condition="Consuming", status="False", reason=~"RecordFailing|TooManyFailures"})
        or (ALERTS{alertname="KafkaListenerRecordFailing", alertstate="firing"} unless on (namespace, listener) listener:kafkalistener_watched:bool)
      )
      unless on (namespace, listener) ALERTS{alertname=~"KafkaListener(KafkaUnreadable|Stalled|CrashLooping)", alertstate="firing"}
    for: 1m
    labels:
      severity: '{{ or $labels.severity "critical" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.listener }} is held up by a record that keeps failing'
      description: 'Consuming: {{ with printf "kafkalistener_condition{namespace=%q,listener=%q,condition=''Consuming''}"
        $labels.namespace $labels.listener | query }}{{ first . | label "reason" }}{{ end }}. Run: kubectl kafkalistener
        status {{ $labels.listener }} -n {{ $labels.namespace }}'
      runbook_url: docs/alerts.md#kafkalistenerrecordfailing
  - alert: KafkaListenerRebalanceStuck
    expr: |-
      listener:kafkalistener_alerts_enabled:last and on (namespace, listener) (
        (kafkalistener_condition{condition="GroupStable", status="False", reason=~"RebalanceOverdue"})
        or (ALERTS{alertname="KafkaListenerRebalanceStuck", alertstate="firing"} unless on (namespace, listener) listener:kafkalistener_watched:bool)
      )
      unless on (namespace, listener) ALERTS{alertname=~"KafkaListener(KafkaUnreadable|Stalled|CrashLooping|RecordFailing)", alertstate="firing"}
    labels:
      severity: '{{ or $labels.severity "critical" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.listener }} is in a rebalance that does not finish'
      description: 'Run: kubectl kafkalistener status {{ $labels.listener }} -n {{ $labels.namespace }}'
      runbook_url: docs/alerts.md#kafkalistenerrebalancestuck
  - alert: KafkaListenerNotConsuming
    expr: |-
      listener:kafkalistener_alerts_enabled:last and on (namespace, listener) (
        (kafkalistener_condition{condition="Consuming", status="False", reason=~"NotAdvancing|NoMembers|NoOwner"} and on (namespace, listener) kafkalistener_delay_seconds > kafkalistener_target_delay_seconds unless on (namespace, listener) kafkalistener_condition{condition="GroupStable", status="False", reason=~"CrashLoop|MemberCrashed"})
        or (ALERTS{alertname="KafkaListenerNotConsuming", alertstate="firing"} unless on (namespace, listener) listener:kafkalistener_watched:bool)
      )
      unless on (namespace, listener) ALERTS{alertname=~"KafkaListener(KafkaUnreadable|Stalled|CrashLooping|RecordFailing|RebalanceStuck)", alertstate="firing"}
    for: 90s
    labels:
      severity: '{{ or $labels.severity "critical" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.listener }} has a backlog that does not advance'
      description: 'Consuming: {{ with printf "kafkalistener_condition{namespace=%q,listener=%q,condition=''Consuming''}"
        $labels.namespace $labels.listener | query }}{{ first . | label "reason" }}{{ end }}. Run: kubectl kafkalistener
        status {{ $labels.listener }} -n {{ $labels.namespace }}'
      runbook_url: docs/alerts.md#kafkalistenernotconsuming
  - alert: KafkaListenerDelayed
    expr: |-
      listener:kafkalistener_alerts_enabled:last and on (namespace, listener) (
        (kafkalistener_delay_seconds > kafkalistener_max_delay_seconds unless on (namespace, listener) kafkalistener_condition{condition="Consuming", status="False", reason=~"Suspended"})
        or (ALERTS{alertname="KafkaListenerDelayed", alertstate="firing"} unless on (namespace, listener) listener:kafkalistener_watched:bool)
      )
      unless on (namespace, listener) max_over_time(ALERTS{alertname=~"KafkaListener(KafkaUnreadable|Stalled|CrashLooping|RecordFailing|RebalanceStuck|NotConsuming)", alertstate="firing"}[10m])
    for: 2m
    labels:
      severity: '{{ or $labels.severity "critical" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.listener }} has records that have waited longer than alerts.maxDelay'
      description: 'ScalingLimited: {{ with printf "kafkalistener_condition{namespace=%q,listener=%q,condition=''ScalingLimited''}"
        $labels.namespace $labels.listener | query }}{{ first . | label "reason" }}{{ end }}. Run: kubectl kafkalistener
        status {{ $labels.listener }} -n {{ $labels.namespace }}'
      runbook_url: docs/alerts.md#kafkalistenerdelayed
  - alert: KafkaListenerRecordsLost
    expr: |-
      listener:kafkalistener_alerts_enabled:last and on (namespace, listener) (
        (time() - kafkalistener_last_loss_timestamp_seconds < 30 * 60)
        or (ALERTS{alertname="KafkaListenerRecordsLost", alertstate="firing"} unless on (namespace, listener) listener:kafkalistener_watched:bool)
      )
    labels:
      severity: '{{ or $labels.severity "critical" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.listener }} has lost records, which Kafka deleted before they
        were finished'
      description: 'Run: kubectl kafkalistener status {{ $labels.listener }} -n {{ $labels.namespace }}'
      runbook_url: docs/alerts.md#kafkalistenerrecordslost
  - alert: KafkaListenerRetentionNear
    expr: |-
      listener:kafkalistener_alerts_enabled:last and on (namespace, listener) (
        (kafkalistener_retention_deadline_timestamp_seconds - time() < 6 * 3600 and kafkalistener_retention_deadline_timestamp_seconds - time() < kafkalistener_delay_seconds and delta(kafkalistener_retention_deadline_timestamp_seconds[2m]) < 180)
        or (ALERTS{alertname="KafkaListenerRetentionNear", alertstate="firing"} unless on (namespace, listener) listener:kafkalistener_watched:bool)
      )
      unless on (namespace, listener) ALERTS{alertname="KafkaListenerRecordsLost", alertstate="firing"}
    for: 2m
    labels:
      severity: '{{ or $labels.severity "critical" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.listener }} is about to lose unread records to retention'
      description: 'Run: kubectl kafkalistener status {{ $labels.listener }} -n {{ $labels.namespace }}'
      runbook_url: docs/alerts.md#kafkalistenerretentionnear
  - alert: KafkaListenerRebalanceStorm
    expr: |-
      listener:kafkalistener_alerts_enabled:last and on (namespace, listener) (
        (kafkalistener_condition{condition="GroupStable", status="False", reason=~"RebalanceStorm"})
        or (ALERTS{alertname="KafkaListenerRebalanceStorm", alertstate="firing"} unless on (namespace, listener) listener:kafkalistener_watched:bool)
      )
      unless on (namespace, listener) ALERTS{alertname=~"KafkaListener(KafkaUnreadable|Stalled|CrashLooping|RecordFailing|RebalanceStuck|NotConsuming|Delayed)", alertstate="firing"}
    for: 5m
    labels:
      severity: '{{ or $labels.severity "warning" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.listener }} keeps rebalancing, with no scale step or rollout
        to explain it'
      description: 'Run: kubectl kafkalistener status {{ $labels.listener }} -n {{ $labels.namespace }}'
      runbook_url: docs/alerts.md#kafkalistenerrebalancestorm
  - alert: KafkaListenerNotReady
    expr: |-
      listener:kafkalistener_alerts_enabled:last and on (namespace, listener) (
        (kafkalistener_condition{condition="Ready", status="False"} unless on (namespace, listener) (kafkalistener_condition{condition="Reconciling", status="True"} and on (namespace, listener) increase(kafkalistener_rebalances_total{expected="true"}[3m]) > 0))
        or (ALERTS{alertname="KafkaListenerNotReady", alertstate="firing"} unless on (namespace, listener) listener:kafkalistener_watched:bool)
      )
      unless on (namespace, listener) ALERTS{alertname=~"KafkaListener(KafkaUnreadable|Stalled|CrashLooping|RecordFailing|RebalanceStuck|NotConsuming|Delayed|RebalanceStorm)", alertstate="firing"}
    for: 10m
    labels:
      severity: '{{ or $labels.severity "warning" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.listener }} is not ready'
      description: 'Ready: {{ with printf "kafkalistener_condition{namespace=%q,listener=%q,condition=''Ready''}"
        $labels.namespace $labels.listener | query }}{{ first . | label "reason" }}{{ end }}. Run: kubectl kafkalistener
        status {{ $labels.listener }} -n {{ $labels.namespace }}'
      runbook_url: docs/alerts.md#kafkalistenernotready
  - alert: KafkaListenerScalingLimited
    expr: |-
      listener:kafkalistener_alerts_enabled:last and on (namespace, listener) (
        (kafkalistener_condition{condition="ScalingLimited", status="True"})
        or (ALERTS{alertname="KafkaListenerScalingLimited", alertstate="firing"} unless on (namespace, listener) listener:kafkalistener_watched:bool)
      )
      unless on (namespace, listener) ALERTS{alertname=~"KafkaListener(KafkaUnreadable|Stalled|CrashLooping|RecordFailing|RebalanceStuck|NotConsuming|Delayed)", alertstate="firing"}
    for: 5m
    labels:
      severity: '{{ or $labels.severity "warning" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.listener }} needs more capacity than pods can give'
      description: 'ScalingLimited: {{ with printf "kafkalistener_condition{namespace=%q,listener=%q,condition=''ScalingLimited''}"
        $labels.namespace $labels.listener | query }}{{ first . | label "reason" }}{{ end }}. Run: kubectl kafkalistener
        status {{ $labels.listener }} -n {{ $labels.namespace }}'
      runbook_url: docs/alerts.md#kafkalistenerscalinglimited
  - alert: KafkaListenerCommitsFailing
    expr: |-
      listener:kafkalistener_alerts_enabled:last and on (namespace, listener) (
        (increase(kafkalistener_consumer_commits_total{result="failed"}[2m]) > 0 unless ignoring (result) increase(kafkalistener_consumer_commits_total{result="confirmed"}[2m]) > 0)
        or (ALERTS{alertname="KafkaListenerCommitsFailing", alertstate="firing"} unless on (namespace, listener) listener:kafkalistener_watched:bool)
      )
      unless on (namespace, listener) ALERTS{alertname=~"KafkaListener(KafkaUnreadable|Stalled|CrashLooping|RecordFailing|RebalanceStuck|NotConsuming|Delayed)", alertstate="firing"}
    for: 3m
    labels:
      severity: '{{ or $labels.severity "warning" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.listener }} has a pod whose commits all fail'
      description: 'Run: kubectl kafkalistener status {{ $labels.listener }} -n {{ $labels.namespace }}'
      runbook_url: docs/alerts.md#kafkalistenercommitsfailing
  - alert: KafkaListenerDeadLetters
    expr: |-
      listener:kafkalistener_alerts_enabled:last and on (namespace, listener) (
        (increase(kafkalistener_consumer_records_total{outcome=~"dead_lettered|dropped"}[10m]) > 0 or (kafkalistener_consumer_records_total{outcome=~"dead_lettered|dropped"} > 0 and on (namespace, pod) time() - process_start_time_seconds < 600))
        or (ALERTS{alertname="KafkaListenerDeadLetters", alertstate="firing"} unless on (namespace, listener) listener:kafkalistener_watched:bool)
      )
    labels:
      severity: '{{ or $labels.severity "warning" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.listener }} has dead-lettered or dropped records'
      description: 'Run: kubectl kafkalistener status {{ $labels.listener }} -n {{ $labels.namespace }}'
      runbook_url: docs/alerts.md#kafkalistenerdeadletters
  - alert: KafkaListenerOffsetsRewound
    expr: |-
      listener:kafkalistener_alerts_enabled:last and on (namespace, listener) (
        (time() - kafkalistener_last_rewind_timestamp_seconds < 30 * 60)
        or (ALERTS{alertname="KafkaListenerOffsetsRewound", alertstate="firing"} unless on (namespace, listener) listener:kafkalistener_watched:bool)
      )
    labels:
      severity: '{{ or $labels.severity "warning" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.listener }} reads records again, since its commits went back'
      description: 'Run: kubectl kafkalistener status {{ $labels.listener }} -n {{ $labels.namespace }}'
      runbook_url: docs/alerts.md#kafkalisteneroffsetsrewound
  - alert: KafkaListenerOffsetsExpiring
    expr: |-
      listener:kafkalistener_alerts_enabled:last and on (namespace, listener) (
        (kafkalistener_offsets_expiry_timestamp_seconds - time() < 24 * 3600)
        or (ALERTS{alertname="KafkaListenerOffsetsExpiring", alertstate="firing"} unless on (namespace, listener) listener:kafkalistener_watched:bool)
      )
    for: 5m
    labels:
      severity: '{{ or $labels.severity "warning" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.listener }} is suspended, and the broker may delete its offsets
        within a day'
      description: 'Run: kubectl kafkalistener status {{ $labels.listener }} -n {{ $labels.namespace }}'
      runbook_url: docs/alerts.md#kafkalisteneroffsetsexpiring
  - alert: KafkaListenerSuspendedUnreadable
    expr: |-
      listener:kafkalistener_alerts_enabled:last and on (namespace, listener) (
        (kafkalistener_kafka_up == 0 and on (namespace, listener) kafkalistener_condition{condition="Consuming", status="False", reason=~"Suspended"})
        or (ALERTS{alertname="KafkaListenerSuspendedUnreadable", alertstate="firing"} unless on (namespace, listener) listener:kafkalistener_watched:bool)
      )
    for: 5m
    labels:
      severity: '{{ or $labels.severity "warning" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.listener }} is suspended and Kafka cannot be read, so its records
        may expire unannounced'
      description: 'GroupStable: {{ with printf "kafkalistener_condition{namespace=%q,listener=%q,condition=''GroupStable''}"
        $labels.namespace $labels.listener | query }}{{ first . | label "reason" }}{{ end }}. Run: kubectl kafkalistener
        status {{ $labels.listener }} -n {{ $labels.namespace }}'
      runbook_url: docs/alerts.md#kafkalistenersuspendedunreadable
  - alert: KafkaListenerReconcileFailing
    expr: |-
      listener:kafkalistener_alerts_enabled:last and on (namespace, listener) (
        (increase(kafkalistener_reconcile_errors_total[2m]) > 0)
        or (ALERTS{alertname="KafkaListenerReconcileFailing", alertstate="firing"} unless on (namespace, listener) listener:kafkalistener_watched:bool)
      )
      unless on (namespace, listener) ALERTS{alertname=~"KafkaListener(KafkaUnreadable|Stalled|CrashLooping|RecordFailing|RebalanceStuck|NotConsuming|Delayed)", alertstate="firing"}
    for: 10m
    labels:
      severity: '{{ or $labels.severity "warning" }}'
    annotations:
      summary: '{{ $labels.namespace }}/{{ $labels.listener }} cannot be scaled or reported on, since the operator''s
        passes over it fail'
      description: 'Run: kubectl kafkalistener status {{ $labels.listener }} -n {{ $labels.namespace }}'
      runbook_url: docs/alerts.md#kafkalistenerreconcilefailing
