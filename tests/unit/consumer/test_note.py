from hypothesis import given
from hypothesis import strategies as st

from kafkalistener.snapshots.note import MAX_BYTES, Failure, Note

distances = st.integers(-(10**7), 10**7)


@given(st.integers(10**7, 2**62), distances, distances, distances, st.integers(0, 10**9), st.booleans())
def test_a_note_reads_back(committed, finished, handled, failing, streak, outage):
    failure = Failure(committed + failing, "OperationalError", outage)
    note = Note(1.8e9, committed + finished, committed + handled, 12.5, 1.7e9, failure, streak)
    assert Note.decode(note.encode(committed), committed) == note


@given(st.text(min_size=1))
def test_no_error_name_can_break_or_outgrow_it(name):
    text = Note(1.8e9, 5, 5, failure=Failure(5, name * 50), streak=3).encode(5)
    assert len(text.encode()) <= MAX_BYTES
    assert Note.decode(text, 5)._replace(failure=None) == Note(1.8e9, 5, 5, streak=3)


def test_version_1_stays_readable_and_other_clients_metadata_is_no_note():
    text = "kl1 t=1767225600123 f=40 h=52 c=9100 o=1767225590000 n=100 u=1 x=52 later=1 e=ValueError"
    expected = Note(1767225600.123, 1040, 1052, 0.0091, 1767225590, Failure(1052, "ValueError", True), 100)
    assert Note.decode(text, 1000) == expected
    assert [Note.decode(other, 0) for other in (None, "", "AQAAAX", "kl2 t=1", "kl1 t=soon")] == [None] * 5
