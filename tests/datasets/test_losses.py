import pytest

from patrec.datasets.losses import read_losses
from patrec_base import InputError


def test_a_loss_may_have_a_decimal_comma_unless_it_is_ambiguous(tmp_path):
    (path := tmp_path / "loss.csv").write_text(";a;b\na;;0,125\nb;12,5;\n")
    assert read_losses(path) == {("a", "b"): 0.125, ("b", "a"): 12.5}
    for number in ("1,500", "1.500"):
        path.write_text(f";a;b\na;0;{number}\n")
        with pytest.raises(InputError, match="`a` taken for `b`"):
            read_losses(path)


@pytest.mark.parametrize("title", ["", "Losses\n", "Losses, in euros; by class, 2027\n\n", "sep=;\n"])
@pytest.mark.parametrize(
    "table", [",0,1\n0,0,5\n1,1,0", "true ; 0 ; 1\r\n0;0;5\r\n;;\r\n1;1;0", "\t0\t1\n0\t0\t5\n1\t1\t0"]
)
def test_a_loss_table_may_have_a_title(tmp_path, title, table):
    (tmp_path / "loss.csv").write_bytes((title + table).encode("utf-16"))
    assert read_losses(tmp_path / "loss.csv") == {("0", "0"): 0, ("0", "1"): 5, ("1", "0"): 1, ("1", "1"): 0}


def test_a_loss_is_given_once(tmp_path):
    (tmp_path / "loss.csv").write_text(",a,b\na,0,1\na,0,2")
    with pytest.raises(InputError, match="twice"):
        read_losses(tmp_path / "loss.csv")
