// The overview's part on refereed games: what was staked and returned, and how often players timed out.

import { el, fold, foreignText, panel } from "../shared/dom.js";
import { titleOfGame } from "../shared/game.js";
import { chart } from "./charts.js";
import { link, shortTable } from "./dom.js";
import { figureLink, filterOf, groupLink, queryOf } from "./links.js";
import { counted, number, percent } from "./words.js";

/**
 * @import { Names, Query } from "./links.js"
 * @typedef {object} Figures
 * @property {number} hands
 * @property {string} staked
 * @property {string} returned
 * @property {number | null} return_to_player
 * @property {number | null} average_return
 * @property {number | null} average_return_elsewhere
 * @property {number} decisions
 * @property {number} timeouts
 * @property {number | null} timeout_share
 * @property {number} with_decision
 * @property {number} with_timeout
 * @property {string[]} outliers
 * @typedef {Names & Figures & { game: string }} Group
 * @typedef {{ by_game: Group[], by_game_and_table: Group[], by_game_and_day: Group[] }} Report
 */

const CHARTED_AT_FIRST = 4;
// One jackpot would flatten every other day, so the scale is fixed, with break-even in its middle.
const HIGHEST_RETURN_DRAWN = 2;

/** @param {number | null} share */
const finePercent = (share) =>
  share?.toLocaleString("en", { style: "percent", minimumFractionDigits: 1 }) ?? "–";

/** @param {Group} group */
const titleOf = ({ game, unit }) => [titleOfGame(game), unit && [" ", el("small", "in ", foreignText(unit))]];

/** @param {Group} group */
const isWholeGame = ({ account, day }) => account === undefined && day === undefined;

/**
 * @param {Group} group
 * @param {Query} filters
 */
const timeoutsOf = (group, filters) => ({ ...queryOf(group, filters), ...filterOf("with_timeout") });

/**
 * One list item for each group that stands out.
 * @param {Report} report
 * @param {Query} filters
 */
export function gameOutliers(report, filters) {
  /** @param {Group} group */
  function returns(group) {
    const hands = link("deals", queryOf(group, filters), counted(group.hands, "hand"));
    const elsewhere = `against ${finePercent(group.average_return_elsewhere)} elsewhere`;
    return [hands, ` returned ${finePercent(group.average_return)} of the stake on average, ${elsewhere}`];
  }
  /** @param {Group} group */
  function timeouts(group) {
    const game = report.by_game.filter((each) => each.game === group.game);
    /** @param {"with_timeout" | "with_decision"} count */
    const others = (count) => game.reduce((sum, each) => sum + each[count], -group[count]);
    const here = `${percent(group.with_timeout / group.with_decision)} of ${counted(group.with_decision, "hand")} with a choice`;
    const elsewhere = percent(others("with_timeout") / others("with_decision"));
    return [
      link("deals", timeoutsOf(group, filters), `a timeout in ${here}`),
      `, against ${elsewhere} elsewhere`,
    ];
  }
  return [...report.by_game, ...report.by_game_and_table, ...report.by_game_and_day].flatMap((group) => {
    const place = !isWholeGame(group) && [group.day ? " on " : " at ", groupLink(group, filters)];
    return group.outliers.map((measure) =>
      el(
        "li",
        titleOf(group),
        place,
        ": ",
        measure === "with_timeout" ? timeouts(group) : returns(group),
        ".",
      ),
    );
  });
}

/**
 * @param {string} title
 * @param {Group[]} groups
 * @param {Query} filters
 */
function gameTable(title, groups, filters) {
  /** @type {(group: Group, measure: string) => unknown} */
  const mark = (group, measure) => group.outliers.includes(measure) && [el("mark", "outlier"), " "];
  /** @type {Record<string, (group: Group) => unknown>} */
  const columns = {
    Game: (group) => el("span", titleOf(group), !isWholeGame(group) && [el("br"), groupLink(group, filters)]),
    Hands: (group) => link("deals", queryOf(group, filters), number(group.hands)),
    Staked: ({ staked }) => number(BigInt(staked)),
    Returned: ({ returned }) => number(BigInt(returned)),
    "Return to player": (group) => [mark(group, "average_return"), finePercent(group.return_to_player)],
    "Decisions timed out": ({ timeouts, timeout_share: share }) =>
      share === null ? "–" : [number(timeouts), " ", el("small", percent(share))],
    "Hands with a timeout": (group) =>
      group.with_decision === 0
        ? "–"
        : [
            mark(group, "with_timeout"),
            figureLink(group.with_timeout, timeoutsOf(group, filters), number(group.with_timeout)),
            " ",
            el("small", percent(group.with_timeout / group.with_decision)),
          ],
  };
  return shortTable(title, columns, groups);
}

/**
 * The two charts of one game in one unit.
 * @param {Group} whole
 * @param {Group[]} days
 * @param {Query} filters
 */
function figuresOf(whole, days, filters) {
  /** @param {Group} day */
  const returnBar = (day) => ({
    parts: [["returned", Math.min(day.return_to_player ?? 0, HIGHEST_RETURN_DRAWN)]],
    told: `${finePercent(day.return_to_player)} over ${counted(day.hands, "hand")}`,
    isOutlier: day.outliers.includes("average_return"),
    query: queryOf(day, filters),
  });
  /** @param {Group} day */
  const timeoutBar = (day) => ({
    parts: [["share", day.timeout_share ?? 0]],
    told: `${number(day.timeouts)} of ${counted(day.decisions, "decision")}, over ${counted(day.with_timeout, "hand")}`,
    isOutlier: day.outliers.includes("with_timeout"),
    query: timeoutsOf(day, filters),
  });
  /** @type {(title: string, barOf: (day: Group) => unknown, leastTop: number) => unknown} */
  const figure = (title, barOf, leastTop) =>
    el(
      "figure",
      el("figcaption", el("strong", titleOf(whole)), ": ", title),
      chart(`${titleOfGame(whole.game)}: ${title}`, days, { barOf, leastTop, format: percent }),
    );
  return el(
    "div.figures",
    figure("return to player", returnBar, HIGHEST_RETURN_DRAWN),
    whole.decisions > 0 && figure("timeouts", timeoutBar, 0.01),
  );
}

/**
 * The panels on games, or nothing if no hand was played.
 * @param {Report} report
 * @param {Query} filters
 */
export function gamesView({ by_game: games, by_game_and_table: tables, by_game_and_day: days }, filters) {
  if (games.length === 0) return [];
  /** @param {Group} whole */
  function charts(whole) {
    const own = days.filter(({ game, unit }) => game === whole.game && unit === whole.unit);
    return own.length > 0 && figuresOf(whole, own, filters);
  }
  const busiest = games.toSorted((a, b) => b.hands - a.hands);
  const rest = busiest.slice(CHARTED_AT_FIRST);
  return [
    gameTable("Refereed games", games, filters),
    panel(
      [
        "Return to player and timeouts ",
        el("small", "by day; a return's bar stops at 200%; ▼ marks an outlier"),
      ],
      busiest.slice(0, CHARTED_AT_FIRST).map(charts),
      rest.length > 0 && fold(`${number(rest.length)} more`, () => el("div.stack", rest.map(charts))),
    ),
    gameTable("Games by table", tables, filters),
  ];
}
