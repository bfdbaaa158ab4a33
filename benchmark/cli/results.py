def leaderboard():
    pass


def compare():
    pass


def sql():
    pass


def import_predictions():
    pass


def publish():
    pass
