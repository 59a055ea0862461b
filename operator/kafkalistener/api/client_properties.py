"""The client properties that `config` may not set, and what to do instead."""

from kafkalistener.api.model import Rule

# A name that ends in a dot stands for every property that starts with it.
_REFUSED = {
    ("bootstrap.servers", "metadata.broker.list"): "use bootstrapServers",
    ("group.id",): "use groupId",
    ("group.protocol", "group.protocol.type"): "use groupProtocol",
    ("partition.assignment.strategy", "group.remote.assignor"): "use assignor",
    ("auto.offset.reset",): "use autoOffsetReset",
    (
        "enable.auto.commit",
        "auto.commit.",
        "enable.auto.offset.store",
        "offset.store.",
    ): "use ackMode: AUTO with ackTime, which commits finished records only",
    ("max.poll.records",): "use maxBatchSize",
    ("topic.blacklist",): "use topics or topicPattern",
    ("client.id",): "it holds the pod's name, by which the operator finds its pods in the group",
    ("group.instance.id",): "a static member would strand its partitions on each rollout",
    ("allow.auto.create.topics",): "a listener never creates a topic",
    ("enable.partition.eof",): "the consumer needs it to commit past transaction markers",
    ("transactional.id",): "use delivery: ExactlyOnce with outputTopic",
    (
        "acks",
        "request.required.acks",
        "enable.idempotence",
        "delivery.report.only.error",
    ): "outputs and dead letters must be confirmed, in order, before their input is committed",
    (
        "security.protocol",
        "ssl.",
        "sasl.",
        "https.",
        "enable.ssl.",
        "enable.sasl.",
    ): "use tls and sasl, which keep credentials in Secrets",
}
_SECRET = "password|passphrase|secret|token|user.info|jaas.config|(api|access|secret).key"


def _rule(names: tuple[str, ...], advice: str) -> Rule:
    choices = "|".join(name.replace(".", "[.]") + ("" if name.endswith(".") else "$") for name in names)
    shown = ", ".join(name + "*" if name.endswith(".") else name for name in names)
    # librdkafka also accepts its topic properties behind a "topic." prefix.
    return Rule(
        f"!has(self.config) || self.config.all(key, !key.matches('^(topic[.])?({choices})'))",
        f"config cannot set {shown}: {advice}",
    )


CONFIG_RULES = (
    *(_rule(names, advice) for names, advice in _REFUSED.items()),
    Rule(
        f"!has(self.config) || self.config.all(key, !key.matches('(?i)({_SECRET})$'))",
        "config is copied into the Deployment, so it cannot hold a password, secret or token;"
        " use sasl, or a secretKeyRef in template",
    ),
)
