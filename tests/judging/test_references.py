from sealboard.judging.references import assign_splits


def test_videos_are_shared_between_the_splits_by_the_secret_and_never_move():
    videos = [f"v{n}" for n in range(40)]
    first = assign_splits(videos[:30], {}, 0.3, "secret")
    assert sum(first.values()) == 9
    assert first != assign_splits(videos[:30], {}, 0.3, "another")
    later = assign_splits(videos, first, 0.3, "secret")
    assert later.items() >= first.items() and sum(later.values()) == 12


def test_each_split_gets_a_video_unless_its_share_is_nothing():
    shares = (0, 0.01, 0.99, 1)
    assert [sum(assign_splits("abc", {}, share, "s").values()) for share in shares] == [0, 1, 2, 3]
