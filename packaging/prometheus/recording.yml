# The fleet's view. Servers that hold one data set share a redis_cluster label; without that label
# the whole fleet is one group. See /usr/share/doc/hotkeyd/docs/fleet.md.
groups:
  - name: hotkeyd-fleet
    rules:
      # \capped stands for a different key on each server, so it is no part of a sum.
      - record: key:redis_hotkey_qps:top100
        expr: |
          topk by (redis_cluster) (100,
            sum by (redis_cluster, key) (redis_hotkey_qps{key!="\\capped"}))

      - record: key:redis_hotkey_servers:top100
        expr: |
          count by (redis_cluster, key) (redis_hotkey_qps)
          and key:redis_hotkey_qps:top100

      - record: server:redis_hotkey_commands:rate2m
        expr: |
          sum without (command) (rate(redis_hotkey_commands_total[2m]))
          and on (instance, server) hotkeyd_server_up == 1

      # The busiest server over the mean: 1 is even, and N is one of N servers doing everything.
      - record: redis_cluster:redis_hotkey_commands:skew
        expr: |
          max by (redis_cluster) (server:redis_hotkey_commands:rate2m)
          / (avg by (redis_cluster) (server:redis_hotkey_commands:rate2m) > 0)
