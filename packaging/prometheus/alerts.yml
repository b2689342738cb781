# Alerts for hotkeyd. /usr/share/doc/hotkeyd/docs/alerts.md has a runbook for each.
# Only RedisHotKeyDetected is critical, so one incident pages once. No alert carries a label that
# can change while it lasts, such as the reason.
groups:
  - name: hotkeyd-keys
    rules:
      - alert: RedisHotKeyDetected
        expr: |
          redis_hotkey_qps
          and on (instance, server, key) redis_hotkey_hot{reason=~"rate|surge"}
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: >-
            Key "{{ $labels.key }}" is hot on {{ $labels.instance }} server {{ $labels.server }}
          description: 'It gets {{ printf "%.0f" $value }} requests a second.'
          runbook_url: file:///usr/share/doc/hotkeyd/docs/alerts.md#redishotkeydetected

      # A key that is hot for several reasons raises only the first of these four alerts.
      - alert: RedisCostlyFinding
        expr: |
          redis_hotkey_finding_cpu_ratio
          and on (instance, server, kind, name) redis_hotkey_finding{reason="cpu"}
          unless on (instance, server, kind, name)
            max_over_time(redis_hotkey_finding{kind="key", reason=~"rate|surge"}[2m])
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: >-
            Costly {{ $labels.kind }} "{{ $labels.name }}" on {{ $labels.instance }} server {{
            $labels.server }}
          description: 'It takes {{ humanizePercentage $value }} of a core. The log has the advice.'
          runbook_url: file:///usr/share/doc/hotkeyd/docs/alerts.md#rediscostlyfinding

      - alert: RedisHotKeyBandwidth
        expr: |
          sum without (direction) (redis_hotkey_bytes_per_second)
          and on (instance, server, key) redis_hotkey_hot{reason="bandwidth"}
          unless on (instance, server, key) max_over_time(redis_hotkey_hot{reason=~"rate|surge"}[2m])
          unless on (instance, server, key) label_replace(
            max_over_time(ALERTS{alertname="RedisCostlyFinding", kind="key"}[2m]),
            "key", "$1", "name", "(.*)")
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: >-
            Key "{{ $labels.key }}" is heavy on {{ $labels.instance }} server {{ $labels.server }}
          description: 'It moves {{ humanize $value }}B a second.'
          runbook_url: file:///usr/share/doc/hotkeyd/docs/alerts.md#redishotkeybandwidth

      - alert: RedisHotKeyMisses
        expr: |
          redis_hotkey_miss_ratio
          and on (instance, server, key) redis_hotkey_hot{reason="misses"}
          unless on (instance, server, key)
            max_over_time(redis_hotkey_hot{reason=~"rate|surge|bandwidth"}[2m])
          unless on (instance, server, key) label_replace(
            max_over_time(ALERTS{alertname="RedisCostlyFinding", kind="key"}[2m]),
            "key", "$1", "name", "(.*)")
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: >-
            Key "{{ $labels.key }}" keeps missing on {{ $labels.instance }} server {{
            $labels.server }}
          description: '{{ humanizePercentage $value }} of its lookups find nothing.'
          runbook_url: file:///usr/share/doc/hotkeyd/docs/alerts.md#redishotkeymisses

      # The counter has every stall of a second or more. A shorter one shows only as a finding, if a
      # scrape falls within its spell.
      - alert: RedisRepeatedStalls
        expr: |
          count_over_time((
            redis_hotkey_server_stalled_seconds_total
              - redis_hotkey_server_stalled_seconds_total offset 1m > 0
            or max without (kind, name, reason) (
              max_over_time(redis_hotkey_finding{reason="stall"}[59s]))
          )[10m:1m]) >= 3
        labels:
          severity: warning
        annotations:
          summary: 'Repeated stalls on {{ $labels.instance }} server {{ $labels.server }}'
          description: 'It kept all clients waiting in {{ $value }} of the last 10 minutes.'
          runbook_url: file:///usr/share/doc/hotkeyd/docs/alerts.md#redisrepeatedstalls

      # The peak outlasts its spell by two minutes. A spell that raised an alert is no burst.
      - alert: RedisHotKeyBurst
        expr: |
          redis_hotkey_peak_qps
          unless on (instance, server, key) redis_hotkey_hot
          unless on (instance, server, key) redis_hotkey_ended{state!="cooled"}
          unless on (instance, server, key) max_over_time(ALERTS{alertstate="firing",
            alertname=~"RedisHotKey(Detected|Bandwidth|Misses)"}[5m])
          unless on (instance, server, key) label_replace(
            max_over_time(ALERTS{alertstate="firing",
              alertname="RedisCostlyFinding", kind="key"}[5m]),
            "key", "$1", "name", "(.*)")
          unless on (instance, server, key) (
            max_over_time(redis_hotkey_hot{reason="stall"}[5m])
            and on (instance, server) ALERTS{alertname="RedisRepeatedStalls"})
        labels:
          severity: info
        annotations:
          summary: >-
            Key "{{ $labels.key }}" had a burst on {{ $labels.instance }} server {{ $labels.server
            }}
          description: 'It peaked at {{ printf "%.0f" $value }} requests a second, and has cooled.'
          runbook_url: file:///usr/share/doc/hotkeyd/docs/alerts.md#redishotkeyburst

      - alert: RedisHotKeyNewLevel
        expr: |
          redis_hotkey_qps and on (instance, server, key) redis_hotkey_ended{state="usual"}
        labels:
          severity: info
        annotations:
          summary: >-
            Key "{{ $labels.key }}" has a new usual level on {{ $labels.instance }} server {{
            $labels.server }}
          description: >-
            It has not cooled: {{ printf "%.0f" $value }} requests a second became its usual level.
          runbook_url: file:///usr/share/doc/hotkeyd/docs/alerts.md#redishotkeynewlevel

      - alert: RedisHotKeyFamily
        expr: |
          min without (reason) (redis_hotkey_finding{kind="family"})
          unless on (instance, server, kind, name)
            max_over_time(ALERTS{alertname="RedisCostlyFinding"}[2m])
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: >-
            Keys "{{ $labels.name }}" are hot on {{ $labels.instance }} server {{ $labels.server }}
          description: 'Many keys of this pattern are hot together. The log has the advice.'
          runbook_url: file:///usr/share/doc/hotkeyd/docs/alerts.md#redishotkeyfamily

      - alert: RedisHotKeyAcrossFleet
        expr: |
          sum by (redis_cluster, key) (redis_hotkey_qps{key!="\\capped"}) > 1000
          and count by (redis_cluster, key) (redis_hotkey_qps) > 1
          unless on (redis_cluster, key) max_over_time(redis_hotkey_hot[2m])
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: 'Key "{{ $labels.key }}" is hot across servers'
          description: >-
            It gets {{ printf "%.0f" $value }} requests a second in total, and is hot on no one
            server.
          runbook_url: file:///usr/share/doc/hotkeyd/docs/alerts.md#redishotkeyacrossfleet

      # A hot key heats its slot too, so the slot must be well ahead of the server's hot keys.
      - alert: RedisHotSlot
        expr: |
          redis_hotkey_slot_qps and on (instance, server, slot) redis_hotkey_slot_hot
          unless on (instance, server, slot) (
            redis_hotkey_slot_qps < on (instance, server) group_left ()
            2 * max by (instance, server) (
              redis_hotkey_qps and on (instance, server, key) redis_hotkey_hot))
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: >-
            Slot {{ $labels.slot }} is hot on {{ $labels.instance }} server {{ $labels.server }}
          description: >-
            It gets {{ printf "%.0f" $value }} requests a second.
            {{ with printf "topk(1, redis_hotkey_qps{instance=%q,server=%q})"
            $labels.instance $labels.server | query }}The server's busiest key is
            "{{ . | first | label "key" }}".{{ else }}No key stands out.{{ end }}
          runbook_url: file:///usr/share/doc/hotkeyd/docs/alerts.md#redishotslot

      - alert: RedisNodeHighLoad
        expr: |
          redis_hotkey_server_cpu_ratio > 0.8
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'High load on {{ $labels.instance }} server {{ $labels.server }}'
          description: >-
            It uses {{ humanizePercentage $value }} of a core.
            {{ with printf "redis_hotkey_finding{instance=%q,server=%q} == 1"
            $labels.instance $labels.server | query }}Its first finding is the
            {{ . | first | label "kind" }} "{{ . | first | label "name" }}".{{ else }}No one cause
            stands out.{{ end }}
          runbook_url: file:///usr/share/doc/hotkeyd/docs/alerts.md#redisnodehighload

  - name: hotkeyd-agent
    rules:
      # A target is known by what it once exported. Only one that never answered needs the job's name.
      - alert: HotkeydDown
        expr: |
          up == 0 and on (job, instance) last_over_time(hotkeyd_servers[1d])
          or up{job=~".*hotkeyd.*"} == 0
        for: 3m
        labels:
          severity: warning
        annotations:
          summary: 'hotkeyd on {{ $labels.instance }} does not answer'
          description: 'Hot keys on this host go unnoticed.'
          runbook_url: file:///usr/share/doc/hotkeyd/docs/alerts.md#hotkeyddown

      - alert: HotkeydNoServers
        expr: |
          hotkeyd_servers == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: 'hotkeyd on {{ $labels.instance }} watches no server'
          description: 'Redis is not running there, or hotkeyd cannot find it.'
          runbook_url: file:///usr/share/doc/hotkeyd/docs/alerts.md#hotkeydnoservers

      - alert: HotkeydLosingSamples
        expr: |
          rate(hotkeyd_lost_samples_total[2m])
          > 0.01 * sum without (command) (rate(redis_hotkey_commands_total[2m]))
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: >-
            hotkeyd is losing samples of {{ $labels.instance }} server {{ $labels.server }}
          description: 'It drops {{ printf "%.0f" $value }} commands a second, so rates are too low.'
          runbook_url: file:///usr/share/doc/hotkeyd/docs/alerts.md#hotkeydlosingsamples

      - alert: HotkeydBlind
        expr: |
          avg_over_time(hotkeyd_unseen_ratio[2m]) >= 0.05
          unless on (instance, server) ALERTS{alertname="HotkeydLosingSamples"}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'hotkeyd cannot see all of {{ $labels.instance }} server {{ $labels.server }}'
          description: >-
            {{ humanizePercentage $value }} of the traffic is unseen. The log gives the cause.
          runbook_url: file:///usr/share/doc/hotkeyd/docs/alerts.md#hotkeydblind

      - alert: HotkeydOutputFailing
        expr: |
          hotkeyd_output_failing == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'hotkeyd on {{ $labels.instance }} cannot write its {{ $labels.output }}'
          description: 'Detection goes on. The log gives the cause.'
          runbook_url: file:///usr/share/doc/hotkeyd/docs/alerts.md#hotkeydoutputfailing

      - alert: HotkeydHotKeysUnnamed
        expr: |
          redis_hotkey_hot_keys
          > (count without (key) (count without (reason) (redis_hotkey_hot))
            or 0 * redis_hotkey_hot_keys)
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: 'Hot keys have no series on {{ $labels.instance }} server {{ $labels.server }}'
          description: 'The hourly cap on new series is used up. The log names the keys.'
          runbook_url: file:///usr/share/doc/hotkeyd/docs/alerts.md#hotkeydhotkeysunnamed
