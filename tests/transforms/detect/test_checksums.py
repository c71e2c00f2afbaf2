import pytest
from scanveil.transforms.detect.checksums import is_card, is_cnpj, is_cpf, is_iban


@pytest.mark.parametrize(
    ("check", "valid", "invalid"),
    [
        (is_cpf, "111.444.777-35", "111.444.777-36"),
        (is_cpf, "111444777/35", "111.111.111-11"),
        (is_cnpj, "11.222.333/0001-81", "00.000.000/0000-00"),
        (is_cnpj, "12.ABC.345/01DE-35", "12.ABC.345/01DF-35"),
        (is_card, "4111 1111 1111 1111", "4111 1111 1111 1112"),
        (is_card, "3782-822463-10005", "1111 1111 1111 1117"),
        (is_iban, "GB82 WEST 1234 5698 7654 32", "GB83 WEST 1234 5698 7654 32"),
        (is_iban, "AO06004400006729503010102", "AO06004400006729503010103"),
    ],
)
def test_a_number_passes_and_a_wrong_one_fails(check, valid, invalid):
    assert (check(valid), check(invalid)) == (True, False)
