"""Never hides. Sprints from room to room, follows noises, and fights with jump attacks."""

from bkstealth.clients import Bot, Entity, Hurt


async def play(bot: Bot) -> None:
    while True:
        await bot.until(lambda: bot.me.alive)
        enemy = bot.nearest_enemy()
        if enemy is None:
            await search(bot)
        elif enemy.opacity < 0.4 and 4 < bot.distance_to(enemy) < 7 and bot.has("shield"):
            await stare_down(bot, enemy)
        else:
            bot.hold("sprint")
            if bot.distance_to(enemy) < 7:
                await bot.engage(enemy)
            else:
                await bot.goto(enemy, within=6.5, until=lambda: bot.events_of(Hurt))


async def search(bot: Bot) -> None:
    """Run to the latest clue, which a blow from behind also gives, or else to somewhere far."""
    clue = bot.clue
    spot = clue.pos if clue else max((bot.random_spot(40) for _ in range(3)), key=bot.distance_to)
    bot.hold("sprint")
    await bot.goto(spot, within=1.2, until=lambda: bot.nearest_enemy() or bot.clue is not clue)


async def stare_down(bot: Bot, hider: Entity) -> None:
    """A well-hidden enemy hits too hard to rush. Drain their meter from behind the shield."""
    bot.hold("use")
    for _ in range(200):
        bot.look_at(hider)
        await bot.tick()
        if not hider.visible or hider.opacity >= 0.4 or hider.swinging:
            break
    bot.hold("sprint")
    await bot.engage(hider)
