import pytest
from support import shapes
from support.harness import rejection, veil
from support.windows import as_evtx

EVENT = """<Event><System><EventID>4624</EventID><Computer>tamandua</Computer></System><EventData>
<Data Name="TargetUserName">kmorel</Data>
<Data Name="IpAddress">10.20.4.{}</Data></EventData></Event>"""
LOG = as_evtx(f"<Events>{''.join(map(EVENT.format, range(1, 51)))}</Events>")
SECOND_CHUNK = 4096 + 65536


def test_events_become_json_lines():
    result = veil(LOG, "a.evtx")
    assert result.format.output_name("a.evtx") == "a.evtx.jsonl"
    assert len(set(lines := result.text.splitlines())) == result.editor.tally.records == 50
    assert shapes(lines[0]) == (
        '{"Event":{"System":{"EventID":"4624","Computer":"<HOSTNAME>"},'
        '"EventData":{"TargetUserName":"<USERNAME>","IpAddress":"<IP_ADDRESS>"}}}'
    )


def test_pieces_and_unused_chunks_change_nothing():
    split = veil(LOG + bytes(2 * 65536), "a.evtx", piece=1)
    assert (split.pieces, split.data) == (5, veil(LOG, "a.evtx").data)


@pytest.mark.parametrize("at", [0, 512, 545, 3000])
def test_a_damaged_chunk_is_rejected_and_the_others_are_written(at):
    damaged = bytearray(LOG)
    damaged[SECOND_CHUNK + at : SECOND_CHUNK + at + 700] = b"\xfe" * 700
    result = veil(bytes(damaged), "a.evtx")
    assert [reject.place for reject in result.editor.rejects] == ["part 2"]
    assert 30 <= len(result.records()) < 50


@pytest.mark.parametrize("size", [100, SECOND_CHUNK, SECOND_CHUNK + 900])
def test_a_log_that_is_cut_short_is_rejected(size):
    assert "cut short" in rejection(LOG[:size], "a.evtx")
