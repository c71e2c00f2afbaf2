import hashlib
import io
import json
from pathlib import Path

import docx
import pymupdf
from support import manifest, write
from support.harness import IP
from support.pages import document, picture, saved


def test_verify_holds_the_images_against_the_manifest(scanveil):
    shot, logo = saved(picture(f"Connected to {IP} today")), saved(picture(f"Kept {IP}"), "JPEG")
    made, word = document(f"Text about {IP} here"), docx.Document()
    made[0].insert_image((20, 60, 320, 110), stream=shot)
    word.add_picture(io.BytesIO(logo))
    word.save(written := io.BytesIO())
    write({"images.yaml": f"{hashlib.sha256(logo).hexdigest()}: keep\n{'a' * 64}: blur\n"}, ".")
    files = {"a.pdf": made.tobytes(), "b.docx": written.getvalue()}
    result = scanveil.regex(files, "--keep-layout", "--image-decisions", "images.yaml")
    assert "the decision for image aaaaaaaaaaaa met no image" in result.err
    listed = [(image["source"], image["treatment"]) for image in manifest()["images"]]
    assert listed == [("a.pdf", "ocr"), ("b.docx", "kept")]
    assert result.err.count("met no image") == 1
    scanveil("verify", "out")
    path, stored = Path("out/_scanveil/manifest.json"), manifest()
    reports = "".join(report.read_text() for report in path.parent.iterdir())
    assert hashlib.sha256(shot).hexdigest()[:12] not in reports
    # Format 1 listed the plain digest, and had no checksum of its own.
    stored["format_version"] = 1
    del stored["hmac"]
    assert stored["images"][1]["sha256"] != hashlib.sha256(logo).hexdigest()
    stored["images"][1]["sha256"] = hashlib.sha256(logo).hexdigest()
    path.write_text(json.dumps(stored))
    scanveil("verify", "out")

    moved = pymupdf.open(stream=Path("out/a.pdf").read_bytes())
    [content] = moved[0].get_contents()
    moved.update_stream(content, b"1 0 0 1 5 0 cm\n" + moved.xref_stream(content))
    moved.save("out/a.pdf")
    docx.Document().save("out/b.docx")
    failures = scanveil("verify", "out", status=1).out
    assert "(page 1) is not where the manifest says" in failures
    assert "b.docx: the manifest lists 1 images, but there are 0" in failures
