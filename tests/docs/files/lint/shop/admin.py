from shop.enums import PlanStatus


def close(plan):
    plan.status = PlanStatus.COMPLETED
