"""What becomes of a turn's records once the handler has returned or raised."""

import logging

from kafkalistener.consumer.dead_letters import dead_letter
from kafkalistener.consumer.errors import Nack, Postponed, Reject
from kafkalistener.consumer.failures import Trouble, describe, retry_delay
from kafkalistener.consumer.turn import Turn, offset_of

NEVER = float("inf")
log = logging.getLogger(__name__)


def judge(turn: Turn) -> None:
    """Leaves the turn ready to be settled once its outputs are sent."""
    partition, settings = turn.partition, turn.partition.settings
    if turn.done:
        partition.streak = 0
        if partition.batch_limit < settings.max_batch_size:
            partition.batch_limit = min(partition.batch_limit * 2, settings.max_batch_size)
    if (error := turn.error) is None:
        return
    if _pass_acknowledged(turn):
        log.warning("Failed after its ack: %s", describe(error), extra=partition.position(turn.end - 1))
    elif settings.at_most_once and not isinstance(error, Postponed):
        _leave(turn, error, turn.called)
    elif turn.blamed != turn.done:
        # Nothing says that the others took effect. They come again, in batches that close in on the bad one.
        suspects = turn.called // 2 if turn.blamed is None else turn.blamed - turn.done
        partition.batch_limit = max(suspects, 1)
    elif partition.draining and not settings.at_most_once:
        turn.retry_after = NEVER  # The stop itself may be the cause. The next owner tries again.
    else:
        _retry_or_leave(turn, error)


def _pass_acknowledged(turn: Turn) -> bool:
    """An acknowledged record is finished, whatever happened next. Returns whether that settles the error."""
    acks = turn.partition.acks
    if acks is None or turn.partition.settings.output_topic:
        return False
    end = turn.done + turn.called
    while turn.done < end and offset_of(turn.messages[turn.done]) not in acks:
        turn.done += 1
    turn.called = end - turn.done
    if turn.called == 1 and turn.blamed is None:
        turn.blamed = turn.done
    return not turn.called or (turn.blamed is not None and turn.blamed < turn.done)


def _retry_or_leave(turn: Turn, error: BaseException) -> None:
    partition = turn.partition
    offset = offset_of(turn.messages[turn.done])
    trouble = partition.troubles.setdefault(offset, Trouble())
    turn.retry_after = retry_delay(error, trouble, partition.streak, partition.settings)
    if turn.retry_after is None:
        partition.streak += not isinstance(error, Reject)
        _leave(turn, error, 1)
    elif not isinstance(error, Nack):
        why = ", as onError.maxConsecutive records in a row have left" if trouble.outage else ""
        message = "Try %d failed; retrying in %.1f s%s: %s"
        log.warning(
            message, trouble.tries, turn.retry_after, why, describe(error), extra=partition.position(offset)
        )


def _leave(turn: Turn, error: BaseException, count: int) -> None:
    partition, settings = turn.partition, turn.partition.settings
    topic = settings.on_error.dead_letter_topic
    turn.left = range(turn.done, turn.done + count)
    if topic and turn.confirmed is None:
        turn.confirmed = turn.done
    for index in turn.left:
        message = turn.messages[index]
        fate = f"Sending to {topic}" if topic else "Dropped"
        log.warning("%s: %s", fate, describe(error), extra=partition.position(offset_of(message)))
        if topic:
            turn.outputs.append(dead_letter(message, error, topic, settings.group_id, index))
    turn.done += count
