def shown(euros):
    return f"{euros:.2f} EUR"
