"""Hides in the dark, lets its enemy come or creeps up on them, and opens with a stealth crit."""

from functools import partial

from bkstealth.clients import Bot, Entity

POUNCE_BLOCKS = 5.5


async def play(bot: Bot) -> None:
    while True:
        await bot.until(lambda: bot.me.alive)
        enemy = prey(bot)
        if enemy and shielded(bot, enemy):
            # A blow on a shield would cost meter for nothing. Back away into the dark.
            bot.hold("sneak", "back")
            bot.look_at(enemy)
            await bot.tick()
        elif enemy:
            bot.hold("sprint")
            await bot.race(bot.until(partial(shielded, bot, enemy)), bot.engage(enemy))
        elif bot.hud.tier < 4 and not bot.hud.watched:
            await hide(bot)
        else:
            await stalk(bot)


def prey(bot: Bot) -> Entity | None:
    """An enemy near enough to rush: standing up for a moment costs little meter."""
    enemy = bot.nearest_enemy()
    if enemy and (
        bot.distance_to(enemy) < POUNCE_BLOCKS
        or (bot.hud.watched and bot.hud.tier < 4)
        or enemy.drawing
    ):
        return enemy
    return None


def shielded(bot: Bot, enemy: Entity) -> bool:
    return enemy.blocking and bot.is_faced_by(enemy, 180) and bot.hud.tier > 0


async def hide(bot: Bot) -> None:
    """Get into shadow, then keep still, which fills the meter twice as fast."""
    if bot.hud.tier == 0 and bot.light_at(spot := bot.dark_spot(6)) < bot.hud.light - 3:
        bot.hold()
        await bot.goto(spot, prefer_dark=True, until=lambda: prey(bot))
    bot.hold("sneak")
    await bot.until(lambda: bot.hud.tier == 4 or prey(bot), timeout=100)


async def stalk(bot: Bot) -> None:
    """Creep through shadow: after an enemy, to the latest clue, or to another dark place."""
    enemy, clue = bot.nearest_enemy(), bot.clue
    bot.hold("sneak")
    await bot.goto(
        enemy or (clue.pos if clue else bot.dark_spot(20)),
        within=1.2,
        prefer_dark=True,
        until=lambda: prey(bot) or bot.nearest_enemy() is not enemy or bot.clue is not clue,
    )
