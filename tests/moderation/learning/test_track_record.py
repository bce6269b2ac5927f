import numpy as np

from placeguard.moderation.learning.track_record import TrackRecord

NAN = np.nan


def fit(rows, labels, users=None):
    return TrackRecord.fit(np.array(rows, np.float32), np.array(labels), users, [0, 1], seed=0)


def test_a_profile_gets_its_labels_shares_and_a_new_or_empty_one_gets_none():
    record, _ = fit([[0, NAN, 1], [0, NAN, 2], [0, NAN, 3], [NAN, NAN, 4]], [1, 1, 0, 3])
    asked = np.array([[-0.0, -NAN, 9], [NAN, 0, 1], [NAN, NAN, 4]], np.float32)
    np.testing.assert_allclose(record.look_up(asked), [[1 / 5, 2 / 5, 0, 0], [0] * 4, [0] * 4])


def test_a_training_tip_sees_neither_its_own_label_nor_its_authors():
    users = np.arange(100) // 5
    rows, labels = np.column_stack([users, users]), users % 4
    assert not fit(rows, labels, users)[1].any()
    assert not fit(np.column_stack([np.arange(100), users]), labels)[1].any()
    assert fit(rows, labels)[1].any()
