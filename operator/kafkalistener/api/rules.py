"""The combinations of a spec's fields that cannot be honoured, each with what to change."""

from kafkalistener.api.client_properties import CONFIG_RULES
from kafkalistener.api.kinds import KIND_RULES, ListenerKind, written
from kafkalistener.api.model import Rule
from kafkalistener.api.values import BROKERS_PATTERN
from kafkalistener.snapshots.settings import AckMode


def spellings(*modes: AckMode) -> list[str]:
    forms = (form for mode in modes for form in (mode.value, mode.lower(), mode.lower().replace("_", "-")))
    return list(dict.fromkeys(forms))


def _only_with_ack_modes(field: str, *modes: AckMode) -> Rule:
    return Rule(
        f"!has(self.{field}) || {_is('ackMode', *spellings(*modes))}",
        f"{field} needs ackMode {' or '.join(modes)}; set that or remove {field}",
    )


def above_zero(field: str) -> Rule:
    return Rule(f"!has(self.{field}) || self.{field}.matches('[1-9]')", f"{field} must be longer than zero")


def _is(field: str, *values: str) -> str:
    return f"(has(self.{field}) && self.{field} in {list(values)})"


def _not_read(topic: str, guard: str) -> Rule:
    return Rule(
        f"!({guard}) || !((has(self.topic) && self.topic == self.{topic})"
        f" || (has(self.topics) && self.{topic} in self.topics)"
        f" || (has(self.topicPattern) && self.{topic}.matches('^(?:' + self.topicPattern + ')$'))"
        f" || (has(self.topicPartitions) && self.topicPartitions.exists(each, each.topic == self.{topic})))",
        f"the listener would read its own {topic} for ever; name another topic, or read fewer",
    )


def _prefixed(pattern: str) -> str:
    return f"self.bootstrapServers.matches('(?i){pattern}')"


_TLS_OFF = f"({written('tls.enabled')} && !self.tls.enabled)"
_KIP_848 = _is("groupProtocol", "consumer")
_EXACTLY_ONCE = _is("delivery", "ExactlyOnce")
_PARALLEL = _is("ordering", "Key", "Unordered")
_HTTP = ListenerKind.HTTP.test
_EXTERNAL = ListenerKind.EXTERNAL.test
_OBSERVES = f"({written('scaling.mode')} && self.scaling.mode == 'Observe')"
_ADDS_PARTITIONS = written("scaling.maxPartitions")

SPEC_RULES = (
    Rule(
        f"self.bootstrapServers.matches(r'{BROKERS_PATTERN}')",
        "bootstrapServers must be host:port pairs with commas between, such as kafka-0:9092,kafka-1:9092",
    ),
    Rule(
        f"has(self.sasl) || !{_prefixed('SASL_(PLAINTEXT|SSL)://')}",
        "a SASL_ prefix in bootstrapServers needs sasl, to say how to log in",
    ),
    Rule(
        f"!{_prefixed('SSL://')} || !({_TLS_OFF} || {_prefixed('PLAINTEXT://')})",
        "an SSL:// prefix in bootstrapServers contradicts PLAINTEXT:// and tls.enabled: false; keep one",
    ),
    Rule(
        f"!{_prefixed('PLAINTEXT://')} || {_TLS_OFF} || !(has(self.tls) || has(self.sasl))",
        "bootstrapServers says PLAINTEXT://, but tls and sasl turn TLS on;"
        " remove the prefix, or set tls: {enabled: false}",
    ),
    Rule(
        "[has(self.topic), has(self.topics), has(self.topicPattern), has(self.topicPartitions)]"
        ".exists_one(written, written)",
        "set exactly one of topic, topics, topicPattern and topicPartitions",
    ),
    Rule(
        "!has(self.topicPattern) || ''.matches(self.topicPattern) in [true, false]",
        "topicPattern must be an RE2 pattern, such as orders[.].*",
    ),
    Rule("!has(self.partitions) || has(self.topic)", "partitions goes with topic only; remove it"),
    Rule(
        "has(self.groupId) == has(oldSelf.groupId)"
        " && (!has(self.groupId) || self.groupId == oldSelf.groupId)",
        "groupId is immutable; create another listener to read as another group",
    ),
    Rule(
        f"!has(self.assignor) || !{_KIP_848}",
        "under groupProtocol: consumer the broker assigns partitions; remove assignor",
    ),
    Rule(
        f"!has(self.topicPartitions) || !{_KIP_848}",
        "topicPartitions needs groupProtocol: classic",
    ),
    Rule(
        "!has(self.topicPartitions) || !has(self.assignor) || self.assignor == 'roundrobin'",
        "topicPartitions are dealt out round-robin; remove assignor",
    ),
    Rule("self.concurrency >= 0", "concurrency cannot be negative; to stop the pods, set suspend: true"),
    *KIND_RULES,
    Rule(
        f"has(self.groupId) || !({_EXTERNAL} || has(self.workloadRef))",
        "your own consumer needs groupId: the group that it joins",
    ),
    Rule(
        "has(self.workloadRef) == has(oldSelf.workloadRef)"
        " && (!has(self.workloadRef) || self.workloadRef.name == oldSelf.workloadRef.name)",
        "workloadRef is immutable; create another listener",
    ),
    Rule(
        f"!has(self.workloadRef) || !{_is('autoOffsetReset', 'error')}",
        "with workloadRef, autoOffsetReset says where your consumer starts: earliest or latest",
    ),
    Rule(
        f"!{_OBSERVES} || self.concurrency > 0 || has(self.workloadRef)",
        "scaling.mode: Observe keeps concurrency pods, so 0 would never read; raise it or use mode: Auto",
    ),
    Rule(
        f"!{_OBSERVES} || !has(self.workloadRef) || !has(self.suspend) || !self.suspend",
        "scaling.mode: Observe leaves the Deployment alone, so it cannot suspend it; use mode: Auto",
    ),
    Rule(
        f"!{_ADDS_PARTITIONS} || (has(self.topic) && !has(self.partitions))",
        "scaling.maxPartitions needs topic, and no partitions, since it changes that count",
    ),
    Rule(
        f"!{_ADDS_PARTITIONS} || !{_OBSERVES}",
        "scaling.mode: Observe changes nothing; remove scaling.maxPartitions",
    ),
    Rule(
        f"!{_ADDS_PARTITIONS} || !{_is('autoOffsetReset', 'error')}",
        "a new partition has no commit, so autoOffsetReset: error would stop the pods;"
        " remove it or scaling.maxPartitions",
    ),
    Rule(
        "!has(self.scaling) || !has(self.scaling.maxReplicas)"
        " || self.scaling.maxReplicas >= self.concurrency",
        "concurrency is above scaling.maxReplicas; lower the one or raise the other",
    ),
    _only_with_ack_modes("ackCount", AckMode.COUNT, AckMode.COUNT_TIME),
    _only_with_ack_modes("ackTime", AckMode.TIME, AckMode.COUNT_TIME, AckMode.AUTO),
    above_zero("ackTime"),
    Rule(f"!{_EXTERNAL} || has(self.image)", "handler.external needs the image of your consumer"),
    Rule(
        f"!{_EXTERNAL} || !has(self.groupId) || !self.groupId.contains('${{')",
        "Spring would read ${ in groupId as a placeholder; choose another name",
    ),
    Rule(
        f"!{_EXTERNAL} || !has(self.config)"
        " || self.config.all(key, key.matches('^[a-z0-9]+([.][a-z0-9]+)*$'))",
        "config reaches handler.external as variables, so its names take lower-case letters, digits and dots",
    ),
    Rule(f"!{_HTTP} || has(self.image)", "handler.http needs the image that answers it"),
    Rule(
        f"has(self.handler) || !{_EXACTLY_ONCE}",
        "ExactlyOnce needs a handler; for a preview, remove it",
    ),
    Rule(
        f"!has(self.ackMode) || !{_is('delivery', 'AtMostOnce', 'ExactlyOnce')}",
        "ackMode is for delivery: AtLeastOnce only; remove it",
    ),
    Rule(
        f"!{_PARALLEL} || !{_is('ackMode', *spellings(AckMode.RECORD))}",
        "ackMode RECORD needs ordering: Partition",
    ),
    Rule(f"!{_PARALLEL} || !{_EXACTLY_ONCE}", "ExactlyOnce needs ordering: Partition"),
    Rule(
        f"!{_HTTP} || !{_is('ackMode', *spellings(AckMode.MANUAL, AckMode.MANUAL_IMMEDIATE))}",
        "an HTTP handler acknowledges by its answer; choose an ackMode that is not manual",
    ),
    Rule(
        f"!{_HTTP} || !{_EXACTLY_ONCE} || has(self.outputTopic)",
        "ExactlyOnce with handler.http needs outputTopic; or deduplicate by the Idempotency-Key header",
    ),
    Rule(
        f"!has(self.outputTopic) || !{_is('ackMode', *spellings(AckMode.MANUAL_IMMEDIATE))}",
        "MANUAL_IMMEDIATE would commit before the output is produced; use ackMode: MANUAL",
    ),
    Rule(
        f"!{_is('delivery', 'AtMostOnce')} || !has(self.onError) || !(has(self.onError.attempts)"
        " || has(self.onError.backoff) || has(self.onError.maxBackoff)"
        " || has(self.onError.maxConsecutive))",
        "AtMostOnce never retries; keep only deadLetterTopic or skip in onError",
    ),
    Rule(
        f"!{_EXACTLY_ONCE} || !has(self.config) || !('isolation.level' in self.config)",
        "ExactlyOnce reads committed records only; remove isolation.level from config",
    ),
    _not_read("outputTopic", "has(self.outputTopic)"),
    _not_read("onError.deadLetterTopic", "has(self.onError) && has(self.onError.deadLetterTopic)"),
    *CONFIG_RULES,
    Rule(
        f"!has(self.config) || !{_KIP_848}"
        " || !('session.timeout.ms' in self.config || 'heartbeat.interval.ms' in self.config)",
        "under groupProtocol: consumer the broker sets session.timeout.ms and heartbeat.interval.ms;"
        " remove them from config",
    ),
)
