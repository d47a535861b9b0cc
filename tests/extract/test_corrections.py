"""A rerun keeps what the user did to the table."""

import json
import random
import shutil
from pathlib import Path

import pytest
from extract.support import QUESTIONS, ReaderSpy, edit_cells, edit_rows, read_columns, read_rows

from quoth.errors import InputError, QuothError
from quoth.extract import Table, extract
from quoth.extract.workspace import get_workspace_directory

FIELDS = {"tenant": QUESTIONS["tenant"], "rent": QUESTIONS["rent"]}
MARA = "Mara Lindqvist"
CORRECTED = [("Mara", "tenant"), ("", "tenant"), (MARA, "")]


@pytest.fixture
def rerun(reader, make_leases, output_path):
    """Write a table of three leases, correct two cells, and return a function that runs the job again."""
    directory = make_leases(3)

    def run_job(fields=FIELDS, paths=(directory,), table_path=output_path, reader=reader, **options):
        return extract(fields, paths, table_path, reader, **options)

    run_job()
    edit_cells(output_path, 0, tenant="Mara")
    edit_cells(output_path, 1, tenant="")
    return run_job


def read_tenants(path):
    return read_columns(path, "tenant", "checked")


def test_edits_are_kept_under_a_new_model_and_question(rerun, output_path, bidaf):
    assert rerun().checked_count == 2
    rerun(FIELDS | {"tenant": "Who rents it?", "pets": "What is not allowed?"}, reader=bidaf)
    assert read_tenants(output_path)[:2] == CORRECTED[:2]
    assert read_rows(output_path)[2]["checked"] == ""
    assert read_columns(output_path, "tenant (confidence)", "tenant (place)")[0] == ("1.0", "line 1")


def test_marks_check_cells_without_changing_them(rerun, output_path):
    edit_cells(output_path, 0, checked="X")
    edit_cells(output_path, 2, checked="Rent")
    rerun(min_confidence=1)
    assert [(row["tenant"], row["rent"][:4], row["checked"]) for row in read_rows(output_path)] == [
        ("Mara", "$900", "all"),
        ("", "", "tenant"),
        ("", "$902", "rent"),
    ]
    edit_rows(output_path, lambda rows: [row.update(checked="") for row in rows])
    rerun()
    assert read_tenants(output_path) == CORRECTED


def test_reset_marker_restores_the_answer(rerun, output_path):
    rerun()
    edit_cells(output_path, 0, tenant="[reset]")
    rerun()
    assert read_tenants(output_path)[0] == (MARA, "")


def test_unknown_mark_is_an_error_that_changes_nothing(rerun, output_path):
    edit_cells(output_path, 2, checked="tennant")
    edited = output_path.read_bytes()
    with pytest.raises(InputError, match="row 4 has 'tennant'"):
        rerun()
    assert output_path.read_bytes() == edited


def test_order_and_added_columns_and_rows_are_kept(rerun, output_path, tmp_path):
    def rearrange_rows(rows):
        rows[0]["balance"] = "-5"
        rows[:] = [rows[1], rows[0], {"file": "Total", "balance": "=SUM(M2:M3)"}]

    edit_rows(output_path, rearrange_rows)
    for _ in range(2):
        rerun()
        assert [
            (Path(file).stem, *cells)
            for file, *cells in read_columns(output_path, "file", "tenant", "balance")
        ] == [
            ("001", "", ""),
            ("000", "Mara", "-5"),
            ("002", MARA, ""),
            ("Total", "", "=SUM(M2:M3)"),
        ]


@pytest.mark.parametrize("is_imported", [False, True])
@pytest.mark.parametrize("change", ["journal", "table", "directory", "file", "token", "cwd"])
def test_edits_survive_moves_and_deletions(rerun, output_path, tmp_path, monkeypatch, change, is_imported):
    if is_imported:
        rerun()
    directory, target = tmp_path / "leases", tmp_path / "a/b"
    target.mkdir(parents=True)
    if change == "journal":
        shutil.rmtree(get_workspace_directory(output_path))
    elif change == "table":
        output_path = output_path.rename(target / "renamed.csv")
    elif change == "directory":
        get_workspace_directory(output_path).move_into(target)
        output_path, directory = output_path.move_into(target), directory.move_into(target)
    elif change == "file":
        (directory / "000.txt").rename(directory / "000 renamed.txt")
    elif change == "token":
        edit_rows(output_path, lambda rows: [row.popitem() for row in rows])
    else:
        monkeypatch.chdir(target)
        output_path, directory = Path("../../out.csv"), Path("../../leases")
    for _ in range(2):
        assert rerun(paths=[directory], table_path=output_path).stale_count == 0
        assert read_tenants(output_path) == CORRECTED


def test_headers_in_another_letter_case_are_matched(rerun, output_path):
    header, _, body = output_path.read_text().partition("\n")
    output_path.write_text(f"{header.upper()}\n{body}")
    shutil.rmtree(get_workspace_directory(output_path))
    rerun()
    assert read_tenants(output_path) == CORRECTED


def test_deleted_table_or_row_is_restored_with_its_corrections(rerun, output_path):
    rerun()
    output_path.unlink()
    rerun()
    assert read_tenants(output_path) == CORRECTED
    edit_rows(output_path, list.pop)
    rerun()
    assert read_tenants(output_path) == CORRECTED


def test_vanished_file_keeps_its_row_only_if_corrected(rerun, output_path, tmp_path):
    for name in ("000.txt", "002.txt"):
        (tmp_path / "leases" / name).unlink()
    for _ in range(2):
        assert rerun().absent_count == 1
        assert read_columns(output_path, "status", "tenant") == [("read", ""), ("not in this run", "Mara")]
    edit_rows(output_path, list.pop)
    assert rerun().absent_count == 0


def test_changed_file_flags_its_checked_cells_until_confirmed(rerun, output_path, tmp_path):
    (tmp_path / "leases/000.txt").write_text("The rent is $5.\nThe tenant is Mara Brandt.")
    assert rerun().stale_count == 1
    shutil.rmtree(get_workspace_directory(output_path))
    assert rerun().stale_count == 1
    assert read_columns(output_path, "tenant", "tenant (place)", "rent", "checked", "problem")[0] == (
        *("Mara", "line 2", "$5", "tenant (file changed)"),
        "the file changed after these were checked: tenant",
    )
    edit_cells(output_path, 0, checked="tenant")
    assert rerun().stale_count == 0


def test_corrections_follow_a_renamed_field_and_outlive_a_removed_one(rerun, output_path):
    rerun({"lessee": FIELDS["tenant"], "rent": FIELDS["rent"]})
    assert read_columns(output_path, "lessee", "checked") == [("Mara", "lessee"), ("", "lessee"), (MARA, "")]
    for _ in range(2):
        rerun({"rent": FIELDS["rent"]})
        assert read_columns(output_path, "lessee", "checked") == [("Mara", ""), ("", ""), ("", "")]
    rerun({"lessee": FIELDS["tenant"], "rent": FIELDS["rent"]})
    assert read_columns(output_path, "lessee", "checked") == [("Mara", "lessee"), ("", "lessee"), (MARA, "")]


def test_edit_during_the_run_is_kept(rerun, output_path, reader):
    spy = ReaderSpy(reader, on_result=lambda: edit_cells(output_path, 2, tenant="Ines"))
    rerun(FIELDS | {"pets": "What is not allowed?"}, reader=spy)
    assert read_tenants(output_path) == [*CORRECTED[:2], ("Ines", "tenant")]


def test_edit_while_the_table_is_staged_is_kept(rerun, output_path, monkeypatch):
    from quoth.extract.saving import write_text_table

    def write_and_edit(path, output):
        write_text_table(path, output)
        edit_cells(output_path, 2, tenant="Ines")

    monkeypatch.setattr("quoth.extract.saving.write_text_table", write_and_edit)
    rerun()
    assert read_tenants(output_path)[2] == ("Ines", "tenant")


def test_older_version_saved_over_the_table_adds_only_its_edits(rerun, output_path):
    open_window = output_path.read_bytes()
    rerun(min_confidence=1)
    Table(output_path).set_text(1, "tenant", "Ines")
    output_path.write_bytes(open_window)
    edit_cells(output_path, 2, rent="$7")
    rerun(min_confidence=1)
    assert read_columns(output_path, "tenant", "rent") == [("Ines", ""), ("", ""), ("", "$7")]


@pytest.mark.parametrize(
    "step", ["job.merge_rows", "job.learn_fields", "saving.replace_path", "saving._record_table"]
)
def test_interruption_at_any_step_loses_nothing(rerun, output_path, monkeypatch, step):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(f"quoth.extract.{step}", interrupt)
        rerun(min_confidence=1)
    rerun()
    assert read_tenants(output_path) == CORRECTED


def test_table_locked_by_another_program_is_one_error(rerun, output_path, monkeypatch):
    def refuse_rename(*_):
        raise PermissionError(13, "Access is denied")

    with monkeypatch.context() as patch, pytest.raises(QuothError, match="Close it in other programs"):
        patch.setattr("quoth.extract.saving.replace_path", refuse_rename)
        rerun()
    rerun()
    assert read_tenants(output_path) == CORRECTED


def test_overwrite_starts_again_and_keeps_a_backup(rerun, output_path):
    rerun()
    summary = rerun(overwrite=True)
    assert read_tenants(output_path) == [(MARA, "")] * 3
    assert read_tenants(summary.backup_directory / "out.csv") == CORRECTED
    assert rerun(overwrite=True).backup_directory is None


def test_json_lines_edits_are_kept(rerun, output_path):
    path = output_path.with_suffix(".jsonl")
    rerun(table_path=path)
    records = list(map(json.loads, path.read_text().splitlines()))
    records[0]["answers"]["tenant"]["answer"] = None
    records[1]["answers"]["tenant"]["checked"] = True
    records[2]["owner"] = ["Ines"]
    path.write_text("\n".join(map(json.dumps, records)))
    rerun(table_path=path, min_confidence=1)
    records = list(map(json.loads, path.read_text().splitlines()))
    tenants = [record["answers"]["tenant"] for record in records]
    assert [(cell["answer"], cell["checked"]) for cell in tenants] == [
        (None, True),
        (MARA, True),
        (None, False),
    ]
    assert records[2]["owner"] == ["Ines"]


def test_latest_edit_of_each_cell_survives_any_sequence(rerun, output_path):
    generator, expected = random.Random(0), {"000": "Mara", "001": "", "002": MARA}
    for _ in range(80):
        table, text = Table(output_path), generator.choice(["a", "b", "", "Mara", MARA])
        rows = read_rows(output_path)
        index = generator.randrange(3)
        match generator.randrange(6):
            case 0 | 1 if rows[index]["tenant"] != text:
                edit_cells(output_path, index, tenant=text)
                expected[Path(rows[index]["file"]).stem] = text
            case 2:
                file = list(table.iter_rows())[index].file
                table.set_text(file.id, "tenant", text)
                expected[Path(file.source).stem] = text
            case 3:
                edit_rows(output_path, generator.shuffle)
            case step:
                table.write_file() if step == 4 else rerun()
                assert {
                    Path(file).stem: cell for file, cell in read_columns(output_path, "file", "tenant")
                } == expected
