import pytest

from placeguard.errors import PlaceguardError
from placeguard.settings import load_settings
from placeguard.topics import Topic


@pytest.fixture
def config(tmp_path):
    def write(text):
        (tmp_path / "settings.toml").write_text(text)
        return tmp_path / "settings.toml"

    return write


def test_option_beats_variable_beats_file_setting_by_setting(config, monkeypatch):
    file = config('[worker]\nport = 1\nbatch_size = 1\nengine = "faust"')
    monkeypatch.setenv("PLACEGUARD_WORKER__PORT", "2")
    monkeypatch.setenv("PLACEGUARD_WORKER__BATCH_SIZE", "2")
    worker = load_settings(file, worker={"port": 3, "engine": None}).worker
    assert (worker.port, worker.batch_size, worker.engine) == (3, 2, "faust")


def test_names_with_punctuation_can_be_spelt_in_variables_and_bare_toml(config, monkeypatch):
    monkeypatch.setenv("PLACEGUARD_TOPICS__TIP_LABELS", "labels.v2")
    monkeypatch.setenv("PLACEGUARD_KAFKA_OPTIONS__SASL_PASSWORD", "0123")
    monkeypatch.setenv("PLACEGUARD_REGIONS", "b=1,2,3,UTC;a=4,5,6,Europe/Lisbon")
    settings = load_settings(config('[kafka_options]\nsecurity.protocol = "SASL_SSL"'))
    assert settings.topic_name(Topic.TIP_LABELS) == "labels.v2"
    assert settings.kafka_options == {"security.protocol": "SASL_SSL", "sasl.password": "0123"}
    assert [region.name for region in settings.parsed_regions] == ["a", "b"]
    assert "0123" not in repr(settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("retention_day = 3", "did you mean retention_days"),
        ('[worker]\nengine = "spark"', "setting worker.engine: .*'native' or 'faust'"),
        ('[topics]\ncheckin = "x"', "setting topics.checkin"),
        ('[topics]\ntips = "checkins"', "two topics are named checkins"),
        ('regions = ["nyc=40,-74,20"]', "is not NAME=LAT,LON,RADIUS_KM,TIMEZONE"),
        ('regions = ["nyc=40,-74,20,Gotham"]', "unknown time zone"),
        ("kafka = ", "not valid TOML"),
    ],
)
def test_mistake_in_the_file_is_named(config, text, message):
    with pytest.raises(PlaceguardError, match=message):
        load_settings(config(text))


def test_misspelt_variable_is_refused_but_one_from_kubernetes_is_not(monkeypatch):
    monkeypatch.setenv("PLACEGUARD_CONSOLE_PORT", "tcp://127.0.0.1:8080")
    monkeypatch.setenv("PLACEGUARD_CONSOLE_SERVICE_HOST", "127.0.0.1")
    load_settings()
    monkeypatch.setenv("PLACEGUARD_WORKER_ENGINE", "faust")
    with pytest.raises(PlaceguardError, match="did you mean PLACEGUARD_WORKER__ENGINE"):
        load_settings()
