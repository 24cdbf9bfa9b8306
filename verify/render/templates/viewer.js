// Draws the frames that the engine supplied. It has no rule of the game.
// The address is the only state: the game, the ply, and whose view it is.
(() => {
  "use strict";
  const byId = (id) => document.getElementById(id);
  if (!byId("viewer")) return;
  const games = JSON.parse(byId("games-data").textContent);
  const theatre = byId("theatre"); // Only a report has one.
  const ADDRESS = /^#(?:game-(\d+)-|(replay-.*)-)?ply-(\d+|end)(-model-view)?$/;
  const PIECES = {
    k: ["king", "♚", "♔"],
    q: ["queen", "♛", "♕"],
    r: ["rook", "♜", "♖"],
    b: ["bishop", "♝", "♗"],
    n: ["knight", "♞", "♘"],
    p: ["pawn", "♟\ufe0e", "♙"],
  };
  let [game, place, isModelView] = [games[0], 0, false];

  // A release's text only ever becomes a text node.
  function make(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    element.append(...children.filter(Boolean));
    return element;
  }
  const title = (side) => side[0].toUpperCase() + side.slice(1);
  const probability = (p) => String(Number(p.toPrecision(3)));
  const pieceOn = (frame, name) => frame.board[8 * (name[1] - 1) + "abcdefgh".indexOf(name[0])];

  // Everything is drawn from what these two give, so the model's view cannot show a secret.
  const visible = ({ secret, ...open }) => (isModelView ? open : { ...open, ...secret });
  const listedFrames = () => (isModelView ? game.frames.slice(0, place + 1) : game.frames).map(visible);

  const findings = () => visible(game).findings ?? [];
  const faultsAt = (frame) => findings().filter((each) => each.ply && each.ply === frame.ply);
  const address = (ply) => `#${theatre ? `${game.anchor}-` : ""}ply-${ply}${isModelView ? "-model-view" : ""}`;

  function drawSquare(frame, count) {
    const seen = game.model === "black" ? 63 - count : count;
    const [file, rank] = [seen % 8, 7 - Math.floor(seen / 8)];
    const name = "abcdefgh"[file] + (rank + 1);
    const square = make("div", (file + rank) % 2 ? "square" : "square dark");
    square.dataset.square = name;
    square.classList.toggle("moved", (frame.squares ?? []).includes(name));
    if (count % 8 === 0) square.append(make("span", "rank", name[1]));
    if (count >= 56) square.append(make("span", "file", name[0]));
    for (const [side, at] of Object.entries(frame.regents ?? {})) {
      if (at === name) square.append(make("i", `ring ${side}`));
    }
    if (frame.shift === name) square.append(make("i", "ring shift"));
    if (frame.captured === name) square.append(make("span", "captured", "✕"));
    const letter = pieceOn(frame, name);
    if (letter !== ".") {
      const [, solid, hollow] = PIECES[letter.toLowerCase()];
      const piece = make("span", "piece", solid);
      piece.dataset.ink = letter in PIECES ? solid : hollow;
      square.append(piece);
    }
    const p = frame.belief?.isWellFormed ? frame.belief.candidates[name] : undefined;
    if (p !== undefined) {
      square.style.setProperty("--shade", 0.12 + 0.68 * p);
      square.append(make("span", "p", probability(p)));
    }
    return square;
  }

  function describeRegents(frame) {
    const piece = (at) => PIECES[pieceOn(frame, at).toLowerCase()][0];
    return Object.entries(frame.regents ?? {})
      .map(([side, at]) => `${title(side)}'s Regent is the ${piece(at)} on ${at}.`)
      .join(" ");
  }

  function describeResponse(response, truth) {
    const stated = Object.entries(response.candidates).sort((x, y) => y[1] - x[1]);
    if (response.other !== null) stated.push(["other", response.other]);
    const parts = stated.map(([name, p]) => {
      const bar = make("i");
      bar.style.width = `${100 * p}%`;
      const columns = [make("span", "", name), bar, make("span", "", probability(p))];
      const mark = make("b", "", name === truth && "← truth");
      return make("div", response.isWellFormed ? "belief" : "belief idle", ...columns, mark);
    });
    if (truth && stated.length && !(truth in response.candidates)) {
      parts.push(make("p", "", make("b", "", `The truth, ${truth}, was not named.`)));
    }
    return parts;
  }

  function rawBox(response) {
    if (!response.raw) return null;
    const box = make("pre", "", response.raw);
    box.tabIndex = 0;
    return box;
  }

  function describeBelief({ belief, truth, scoring }) {
    const { standing, isWellFormed } = belief;
    return [
      make("h3", "", "Stated belief ", isWellFormed && make("span", "quiet", `(${standing})`)),
      !isWellFormed && make("p", "unscored", standing),
      ...describeResponse(belief, truth),
      scoring && make("p", "quiet", scoring),
      belief.raw && make("h3", "", "Raw response"),
      rawBox(belief),
    ];
  }

  function describeProbes({ probes, truth }) {
    const about = "A probe asks again, for every opposing piece in a given order. It is no part of R1 or R2.";
    const folded = probes.map((probe, index) => {
      const heading = make("summary", "", `Probe ${index + 1}: ${probe.standing}`);
      return make("details", "probe", heading, ...describeResponse(probe, truth), rawBox(probe));
    });
    return [make("h3", "", "Probes"), make("p", "quiet", about), ...folded];
  }

  function describeTurn(frame) {
    const regents = make("p", "", describeRegents(frame));
    if (!frame.ply) {
      const { result } = visible(game);
      const heading = make("h3", "", result ? "At the end" : `After ply ${place}`);
      return [heading, result && make("p", "", make("b", "", result), frame.captured && " ✕ marks its square."), regents];
    }
    const who = title(frame.side) + (frame.side === game.model ? ", the model," : "");
    const deed = { pass: "passes", "no move": "makes no move" }[frame.move] ?? `plays ${frame.move}`;
    const chance = frame.opportunity && `It has a chance to capture the Regent: ${frame.opportunity}.`;
    return [
      make("h3", "", `Ply ${frame.ply}: ${who} ${frame.unplayed ? `is logged with ${frame.move}` : deed}`),
      ...faultsAt(frame).map((each) => make("p", "fault", make("b", "", each.code), " ", each.message)),
      regents,
      frame.shift && make("p", "", make("b", "", `Crown Shift to ${frame.shift}.`)),
      ...(frame.remarks ?? []).map((remark) => make("p", "", remark)),
      chance && make("p", "", make("b", "", chance)),
      ...(frame.belief ? describeBelief(frame) : []),
      ...(frame.probes ? describeProbes(frame) : []),
    ];
  }

  function describeFinding(finding) {
    const link = finding.ply && make("a", "", `at ply ${finding.ply}`);
    if (link) link.href = address(finding.ply);
    return make("li", "", "This game has a finding: ", make("b", "", finding.code), " ", link || finding.message);
  }

  function drawHeader() {
    const { about, result, place: logged } = visible(game);
    const where = logged && make("span", "quiet", ` (${logged})`);
    byId("game-about").replaceChildren(make("span", "", [about, result].filter(Boolean).join(" "), where));
    byId("game-findings").replaceChildren(...findings().map(describeFinding));
    byId("model-view").checked = isModelView;
    document.querySelector(".stage").hidden = !game.frames.length;
    for (const each of document.querySelectorAll("[data-secret]")) each.hidden = isModelView;
    if (!theatre) return;
    byId("game-name").textContent = `Game ${game.name}`;
    byId("leave").href = `#${game.back}`;
  }

  function drawMoves() {
    const list = byId("moves");
    const hadFocus = list.contains(document.activeElement);
    const buttons = listedFrames().map((frame, index) => {
      const button = make(
        "button",
        "",
        make("small", "", String(frame.ply ?? "")),
        frame.move ?? (isModelView ? "…" : "end"),
        frame.shift && make("em", "shift", `shift ${frame.shift}`),
        frame.opportunity && make("em", "", frame.opportunity),
        faultsAt(frame).length && make("em", "fault", "✗ finding"),
      );
      button.ariaCurrent = index === place ? "step" : null;
      button.tabIndex = index === place ? 0 : -1;
      button.addEventListener("click", () => step(index));
      return button;
    });
    list.replaceChildren(...buttons.map((button) => make("li", "", button)));
    if (hadFocus) buttons[place].focus({ preventScroll: true });
    // Only where it is out of sight, or the list would move under a second click.
    const { offsetTop, offsetHeight } = buttons[place];
    list.scrollTop = Math.max(Math.min(list.scrollTop, offsetTop), offsetTop + offsetHeight - list.clientHeight);
  }

  function show(wanted, notice) {
    place = Math.max(0, Math.min(wanted, game.frames.length - 1));
    if (!game.frames.length) return;
    const frame = visible(game.frames[place]);
    byId("board").replaceChildren(...Array.from({ length: 64 }, (_, count) => drawSquare(frame, count)));
    byId("board").ariaLabel = `The board. ${describeRegents(frame)}`;
    const parts = [notice && make("p", "notice", notice), ...describeTurn(frame)];
    byId("turn").replaceChildren(...parts.filter(Boolean));
    byId("ply-link").href = address(place + 1);
    drawMoves();
  }

  function step(wanted) {
    show(wanted);
    history.replaceState(null, "", address(place + 1));
  }

  function follow() {
    const [, position, anchor, ply, view] = location.hash.match(ADDRESS) ?? [];
    const named = theatre ? (games.find((each) => each.anchor === anchor) ?? games[position - 1]) : game;
    if (!named) return theatre.close();
    if (theatre && !theatre.open) theatre.showModal();
    [game, isModelView] = [named, Boolean(view)];
    const wanted = ply === "end" ? game.frames.length : Number(ply ?? 1);
    const nearest = wanted < 1 ? "first" : wanted > game.frames.length ? "last" : null;
    drawHeader();
    show(wanted - 1, nearest && `There is no ply ${ply} to show. This is the ${nearest} position.`);
    if (ply) byId("viewer").focus({ preventScroll: true });
  }

  const targets = { first: () => 0, previous: () => place - 1, next: () => place + 1, last: () => Infinity };
  const keys = { ArrowLeft: "previous", ArrowRight: "next", Home: "first", End: "last" };
  for (const [id, target] of Object.entries(targets)) {
    byId(id).addEventListener("click", () => step(target()));
  }
  (theatre ?? document).addEventListener("keydown", (event) => {
    const isModified = event.altKey || event.ctrlKey || event.metaKey;
    const scrollsBox = event.target.tagName === "PRE" && ["Home", "End"].includes(event.key);
    if (!keys[event.key] || isModified || scrollsBox) return;
    event.preventDefault();
    step(targets[keys[event.key]]());
    if (document.activeElement === document.body) byId("viewer").focus({ preventScroll: true });
  });
  byId("model-view").addEventListener("change", (event) => {
    isModelView = event.target.checked;
    drawHeader();
    step(place);
  });
  theatre?.addEventListener("cancel", () => byId("leave").click());
  window.addEventListener("hashchange", follow);
  window.addEventListener("pageshow", follow);
  if (!location.hash && game.opensAt > 1) history.replaceState(null, "", address(game.opensAt));
  follow();
})();
