"""Takes commits to the broker through the consumer's own client."""

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition

from kafkalistener.consumer.commits import Commit, Commits


class Committer:
    client: Consumer

    def __init__(self, commits: Commits, *, awaited: bool) -> None:
        self._commits = commits
        self._awaited = awaited
        """Handlers wait for each commit. Only a call that blocks learns of its answer at once."""
        self._unanswered: list[list[Commit]] = []
        self.blocking = False
        """Set inside a rebalance callback, where the client delivers no answers."""

    def send(self, commits: list[Commit]) -> None:
        offsets = [TopicPartition(*each.partition.id, each.offset, each.note) for each in commits]
        try:
            if self.blocking or self._awaited:
                self._answer(commits, None, self.client.commit(offsets=offsets, asynchronous=False))
            else:
                self.client.commit(offsets=offsets, asynchronous=True)
                self._unanswered.append(commits)
        except KafkaException as error:
            self._answer(commits, error.args[0], [])

    def on_commit(self, error: KafkaError | None, results: list[TopicPartition]) -> None:
        # There are several only after a rebalance has abandoned one, and the notes' times tell them apart.
        notes = {each.metadata for each in results}
        commits = next((each for each in self._unanswered if each[0].note in notes), self._unanswered[0])
        self._unanswered = [each for each in self._unanswered if each is not commits]
        self._answer(commits, error, results)

    def _answer(self, commits: list[Commit], error: KafkaError | None, results: list[TopicPartition]) -> None:
        refused = {(each.topic, each.partition): each.error for each in results if each.error}
        held = [] if error else [each for each in commits if each.partition.id not in refused]
        error = error or next(iter(refused.values()), None)
        self._commits.answered(commits, held, error)
