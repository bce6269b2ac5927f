"""The shipped model, as `classify` runs it."""

from pathlib import Path

import numpy as np
import pytest

from placeguard.files import read_tips
from placeguard.jobs.classify import classify
from placeguard.moderation.model import STARTER, Model
from starter.data import corpus, public
from tests.moderation.text.disguises import DISGUISES

ADVERTS = [
    "Best prices on phone repairs! Call 212-555-0147 or visit www.fixmyphone.com today",
    "We offer cheap carpet cleaning, free quotes. Email sales@cleanco.com",
    "Earn money from home, click the link in my profile",
    "Check out my channel and subscribe for more videos",
    "Buy cheap watches at bestwatches.com",
    "Need a locksmith? Call us now on 0800 555 0199",
    "Visit our store for 50% off all shoes, limited time offer",
    "Pizza, pasta, wings, burgers, salads and desserts! We deliver, order now: 718-555-0123",
    "Promoção imperdível! Ligue 11 98765-4321 e peça já o seu orçamento",
    "Vendo celulares novos, melhor preço da cidade. Acesse www.lojadoze.com.br",
    "Fazemos entregas em toda a região, chame no nosso whatsapp",
]
GENUINE = [
    "Ask for Shital, great service",
    "Best fish and chips in Scunthorpe",
    "Greetings from Scunthorpe!",
    "👨‍👩‍👧‍👦",
    "Great for kids 👨‍👩‍👧‍👦",
    "10/10",
    "5 stars",
    "👍",
    "❤️❤️❤️",
    "Cold food, rude staff, never again",
    "Comida fria, garçom mal-educado, nunca mais",
    "The manager was rude and lied about the bill. Avoid.",
    "Worst hotel ever. I called the front desk three times and nobody came.",
    "Terrible. They charged my card twice and refused a refund.",
    "Péssimo atendimento, esperei 50 minutos e o pedido veio errado",
    "The wings are fucking amazing",
    "Pastel bom pra caralho",
    "Open Mon-Fri 9:00-17:30, Sat 10am-2pm",
    "Open 0900-1730 daily",
    "Aberto de segunda a sábado, das 8h às 18h",
    "Lunch special $8.95, beers $4 until 7pm",
    "Rodízio por R$ 59,90, criança paga meia",
    "Closed since 12/03/2019",
    "Wifi password is coffee2024",
    "Take the B or Q train to 7th Ave",
    "Try the shiitake ramen and a Moscow mule",
    "Get the gnocchi",
    "Yum",
    "Meh",
    "Ótimo",
    "Top demais",
]
FOREIGN = [
    "ラーメンがとても美味しくて、店員さんも親切でした。また来ます！",  # noqa: RUF001
    "とても美味しかったです",
    "这家餐厅的饺子很好吃，服务也很好",  # noqa: RUF001
    "커피가 맛있고 분위기가 좋아요",
    "Очень вкусный кофе и приветливый персонал",
    "Πολύ ωραίο φαγητό και ευγενικό προσωπικό",
    "الطعام لذيذ والخدمة ممتازة",
    "אוכל מצוין ושירות מהיר",
    "खाना बहुत स्वादिष्ट था",
    "อาหารอร่อยมาก บริการดี",
    "La comida es deliciosa y los camareros son muy amables",
    "Très bon accueil, les crêpes sont délicieuses",
    "Sehr leckeres Essen und freundliche Bedienung",
    "Pizza buonissima, personale gentile",
    "Lekker eten en vriendelijk personeel",
    "Yemekler çok lezzetli, çalışanlar güler yüzlü",  # noqa: RUF001
    "Świetne jedzenie i przemiła obsługa",
    "Makanannya enak dan harganya murah",
    "Phở rất ngon, nhân viên thân thiện",
    "Hyvää ruokaa ja ystävällinen palvelu",
    "Nagyon finom ételek, kedves kiszolgálás",
    "Chakula kitamu sana na huduma nzuri",
]
SPAM = {
    "The owner is a fat stupid pig and I hope he dies": "bad_mouthing",
    "the waitress is a dumb b*tch": "bad_mouthing",
    "What a pu$$y, go f#ck yourself": "bad_mouthing",
    "#fuckthemanager": "bad_mouthing",
    "O dono é um babaca safado, vai tomar no cu": "bad_mouthing",
    "asdkjh askjdh kjashd": "pollution",
    "qwertyuiop": "pollution",
    "jjjjjjjjjjjjjjj": "pollution",
}


def labelled(texts, **options):
    tips = [{"tip_id": f"t{n}", "text": text} for n, text in enumerate(texts)]
    return dict(zip(texts, classify(tips, **options).labels, strict=True))


def labels_of(texts):
    return {text: label.label for text, label in labelled(texts).items()}


@pytest.mark.parametrize("disguise", [str, *DISGUISES.values()], ids=["plain", *DISGUISES])
def test_adverts_keep_their_label_in_disguise(disguise):
    found = labels_of([disguise(advert) for advert in ADVERTS])
    assert {text: label for text, label in found.items() if label != "local_marketing"} == {}


@pytest.mark.parametrize("texts", [GENUINE, FOREIGN], ids=["known languages", "other languages"])
def test_genuine_tips_are_allowed(texts):
    found = labelled(texts, hide=True)
    assert {text: label.reasons for text, label in found.items() if label.action != "allow"} == {}


def test_abuse_and_gibberish_get_their_labels():
    assert labels_of(list(SPAM)) == SPAM


def test_the_weights_are_small_and_hold_only_numbers():
    [path] = STARTER.glob("*.npz")
    assert path.stat().st_size < 5_000_000
    with np.load(path) as arrays:
        assert {array.dtype.kind for array in arrays.values()} == {"f"}


def test_the_card_and_the_manual_describe_the_shipped_model():
    card = Model.load().card
    assert (STARTER / "MODEL_CARD.md").read_text() == card.markdown()
    assert card.version in (Path(__file__).parents[2] / "docs" / "starter-model.md").read_text()


def test_no_tip_written_here_was_learned_from():
    written = {text.casefold() for text in (*ADVERTS, *GENUINE, *FOREIGN, *SPAM) if " " in text}
    assert written & {row.text.casefold() for row in corpus()} == set()


@pytest.fixture(scope="module")
def held_out(real_data):
    return public(real_data / "tips", "report")


@pytest.mark.parametrize(
    ("source", "label", "least", "most"),
    [
        ("genuine-en", "non_spam", 0, 0.03),
        ("genuine-pt", "non_spam", 0, 0.03),
        ("complaints-en", "non_spam", 0, 0.05),
        ("adverts-en", "local_marketing", 0.8, 1),
        ("gibberish", "pollution", 0.9, 1),
        ("davidson", "bad_mouthing", 0.7, 1),
        ("surge", "bad_mouthing", 0.7, 1),
        ("told-br", "bad_mouthing", 0.6, 1),
    ],
)
def test_rates_on_held_out_public_rows(held_out, source, label, least, most):
    texts = [row.text for row in held_out if row[:2] == (source, label)]
    found = labelled(texts, hide=True)
    actions = np.array([found[text].action for text in texts])
    assert least <= (actions != "allow").mean() <= most
    if label == "non_spam":
        assert (actions == "hide").mean() <= 0.005


def test_genuine_tips_stay_within_the_limit_when_their_authors_are_known(real_data, held_out):
    path, texts = real_data / "tips" / "check" / "genuine-en.jsonl", {row.text for row in held_out}
    pairs = zip(read_tips(path).rows, classify(path).labels, strict=True)
    flagged = [label.action != "allow" for tip, label in pairs if tip.text in texts]
    assert np.mean(flagged) <= 0.03


def test_an_author_may_repeat_a_harmless_text_but_not_without_end():
    text = "Voted the best brunch in town by our readers this year"
    tips = [{"tip_id": n, "user_id": "u", "place_id": n, "text": text} for n in range(20)]
    actions = [label.action for label in classify(tips, hide=True).labels]
    assert (set(actions[:11]), actions[-1]) == ({"allow"}, "review")
