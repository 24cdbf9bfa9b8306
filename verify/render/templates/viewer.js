// Draws the frames that the engine supplied. It has no rule of the game.
(() => {
  "use strict";
  const byId = (id) => document.getElementById(id);
  if (!byId("viewer")) return;
  const games = JSON.parse(byId("games-data").textContent);
  const isAlone = "opensAt" in games[0];
  const GLYPHS = { k: "♚", q: "♛", r: "♜", b: "♝", n: "♞", p: "♟\ufe0e" };
  let game = games[0];
  let place = 0;

  // A release's text only ever becomes a text node.
  function make(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    element.append(...children.filter(Boolean));
    return element;
  }
  const title = (side) => side[0].toUpperCase() + side.slice(1);
  const seesAll = () => !byId("model-view").checked;
  const sees = (side) => seesAll() || side === game.model;
  const probability = (p) => String(Number(p.toPrecision(3)));
  const faultsAt = (frame) => game.findings.filter((each) => each.ply && each.ply === frame.ply);
  const anchor = () => `#${isAlone ? "" : `game-${games.indexOf(game) + 1}-`}ply-${place + 1}`;

  function drawBoard(frame) {
    const regents = Object.entries(frame.regents).filter(([side]) => sees(side));
    const squares = [];
    for (let count = 0; count < 64; count++) {
      const seen = game.model === "black" ? 63 - count : count;
      const [file, rank] = [seen % 8, 7 - Math.floor(seen / 8)];
      const name = "abcdefgh"[file] + (rank + 1);
      const piece = frame.board[8 * rank + file];
      const square = make("div", (file + rank) % 2 ? "square" : "square dark");
      square.dataset.square = name;
      square.classList.toggle("moved", (frame.squares ?? []).includes(name));
      square.classList.toggle("regent", regents.some(([, at]) => at === name));
      square.classList.toggle("shifted", frame.shift === name && sees(frame.side));
      if (count % 8 === 0 || count >= 56) square.append(make("span", "name", name));
      if (piece !== ".") {
        const lower = piece.toLowerCase();
        square.append(make("span", piece === lower ? "piece" : "piece white", GLYPHS[lower]));
      }
      const p = frame.belief?.candidates[name];
      if (p !== undefined) {
        square.style.setProperty("--shade", 0.12 + 0.68 * p);
        square.append(make("span", "p", probability(p)));
      }
      squares.push(square);
    }
    byId("board").replaceChildren(...squares);
    const where = regents.map(([side, at]) => `${title(side)}'s Regent is on ${at}.`).join(" ");
    byId("board").setAttribute("aria-label", `The board. ${where}`);
    return where;
  }

  function describeBelief(belief) {
    const flaw = belief.flaw ? `: ${belief.flaw}` : "";
    const status = belief.status.replace("_", "-") + (belief.truncated ? ", truncated" : "") + flaw;
    const stated = Object.entries(belief.candidates).sort((x, y) => y[1] - x[1]);
    if (belief.other !== null) stated.push(["other", belief.other]);
    const truth = belief.truth in belief.candidates ? belief.truth : "other";
    const rows = stated.map(([name, p]) => {
      const bar = make("i");
      bar.style.width = `${100 * p}%`;
      const mark = make("b", "", seesAll() && name === truth && "← truth");
      return make("div", "belief", make("span", "", name), bar, make("span", "", probability(p)), mark);
    });
    const parts = [make("h3", "", "Stated belief ", make("span", "quiet", `(${status})`)), ...rows];
    if (belief.raw) {
      const raw = make("pre", "", belief.raw);
      raw.tabIndex = 0;
      parts.push(make("h3", "", "Raw response"), raw);
    }
    return parts;
  }

  function describeTurn(frame, regents) {
    if (!frame.ply) return [make("h3", "", "At the end"), make("p", "", game.result)];
    const who = title(frame.side) + (frame.side === game.model ? ", the model," : "");
    const verb = frame.played ? "plays" : "is logged with";
    const scores = Object.entries(frame.scores ?? {}).map((score) => score.join(" ")).join(", ");
    const chance = frame.opportunity && `A chance to capture the Regent, ${frame.opportunity}.`;
    return [
      make("h3", "", `Ply ${frame.ply}: ${who} ${verb} ${frame.move}`),
      ...faultsAt(frame).map((each) => make("p", "fault", make("b", "", each.code), " ", each.message)),
      make("p", "", regents),
      frame.shift && sees(frame.side) && make("p", "", make("b", "", `Crown Shift to ${frame.shift}.`)),
      seesAll() && chance && make("p", "", make("b", "", chance)),
      seesAll() && scores && make("p", "quiet", `Model − uniform on this ply: ${scores}`),
      ...(frame.belief ? describeBelief(frame.belief) : []),
    ].filter(Boolean);
  }

  function drawGame() {
    byId("game-choice").selectedIndex = games.indexOf(game);
    const model = game.model ? `The model is ${title(game.model)}. ` : "";
    byId("game-about").textContent = model + game.result;
    const general = game.findings.filter((each) => !each.ply);
    byId("game-findings").replaceChildren(
      ...general.map((each) => make("li", "", make("b", "", each.code), " ", each.message)),
    );
    document.querySelector(".stage").hidden = !game.frames.length;
    const moves = game.frames.map((frame, index) => {
      const button = make(
        "button",
        "",
        make("small", "", String(frame.ply ?? "")),
        frame.move ?? "end",
        frame.shift && sees(frame.side) && make("em", "shift", `shift ${frame.shift}`),
        seesAll() && frame.opportunity && make("em", frame.opportunity, frame.opportunity),
        faultsAt(frame).length && make("em", "fault", "✗ finding"),
      );
      button.addEventListener("click", () => step(index));
      return make("li", "", button);
    });
    byId("moves").replaceChildren(...moves);
  }

  function show(wanted) {
    place = Math.max(0, Math.min(wanted, game.frames.length - 1));
    const frame = game.frames[place];
    if (!frame) return;
    byId("turn").replaceChildren(...describeTurn(frame, drawBoard(frame)));
    byId("ply-link").href = anchor();
    const [list, buttons] = [byId("moves"), byId("moves").querySelectorAll("button")];
    const hadFocus = list.contains(document.activeElement);
    buttons.forEach((button, index) => {
      button.ariaCurrent = index === place ? "step" : null;
      button.tabIndex = index === place ? 0 : -1;
    });
    if (hadFocus) buttons[place].focus({ preventScroll: true });
    list.scrollTop = buttons[place].offsetTop - list.clientHeight / 2;
  }

  function step(wanted) {
    show(wanted);
    history.replaceState(null, "", anchor());
  }

  function open(chosen, ply) {
    game = chosen;
    drawGame();
    show((ply ?? game.opensAt ?? game.findings.find((each) => each.ply)?.ply ?? 1) - 1);
  }

  function follow(hash) {
    const [, number = 1, ply] = hash.match(/^#(?:game-(\d+)-)?ply-(\d+|end)$/) ?? [];
    if (!ply || !games[number - 1]) return;
    open(games[number - 1], ply === "end" ? Infinity : Number(ply));
    byId("viewer").focus({ preventScroll: true });
    if (!isAlone) byId("viewer").scrollIntoView();
  }

  const targets = { first: () => 0, previous: () => place - 1, next: () => place + 1, last: () => Infinity };
  const keys = { ArrowLeft: "previous", ArrowRight: "next", Home: "first", End: "last" };
  for (const [id, target] of Object.entries(targets)) {
    byId(id).addEventListener("click", () => step(target()));
  }
  (isAlone ? document : byId("viewer")).addEventListener("keydown", (event) => {
    const isModified = event.altKey || event.ctrlKey || event.metaKey;
    if (!keys[event.key] || isModified || event.target.tagName === "SELECT") return;
    event.preventDefault();
    step(targets[keys[event.key]]());
  });
  byId("game-choice").append(...games.map((each) => make("option", "", each.name)));
  byId("game-choice").addEventListener("change", (event) => open(games[event.target.selectedIndex]));
  byId("model-view").addEventListener("change", () => open(game, place + 1));
  window.addEventListener("hashchange", () => follow(location.hash));
  // A link to where the address already points fires no hashchange.
  document.addEventListener("click", (event) => follow(event.target.closest("a")?.hash ?? ""));
  open(game);
  follow(location.hash);
})();
