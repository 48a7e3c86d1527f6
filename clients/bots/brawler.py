"""Never hides. Sprints from room to room, follows noises, and fights with jump attacks."""

from bkstealth.clients import Bot, Entity


async def play(bot: Bot) -> None:
    while True:
        await bot.until(lambda: bot.me.alive)
        if enemy := bot.nearest_enemy():
            await fight(bot, enemy)
        else:
            await search(bot)


async def search(bot: Bot) -> None:
    """Run to the latest clue, which a blow from behind also gives, or else to somewhere far."""
    clue = bot.clue
    spot = clue.pos if clue else max((bot.random_spot(40) for _ in range(3)), key=bot.distance_to)
    bot.hold("sprint")
    await bot.goto(spot, within=1.2, until=lambda: bot.nearest_enemy() or bot.clue is not clue)


async def fight(bot: Bot, enemy: Entity) -> None:
    bot.hold("sprint")
    if await bot.goto(
        enemy, within=bot.random.uniform(3.0, 5.0), until=lambda: bot.nearest_enemy() is not enemy
    ):
        bot.hold("forward", "sprint")
        await bot.strike(enemy, jump=not (bot.me.charge == 1 and bot.in_reach(enemy)))
