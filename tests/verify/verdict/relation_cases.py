"""Each relation among printed numbers, just inside and just outside what it allows."""

# (relation, the rule that it tests) → the other cells, then one cell with a value that holds
# and a value that fails
CASES = {
    ("same", "one quantity has one value"): [
        (["r1,A,,delta,0.0242"], "r1,A,min_ply=8,delta", "0.02", "0.03"),
        (["r1,A vs B,,label,unresolved"], "r1,A vs B,,label", "Unresolved", "replicates"),
        (["r1,A,,plies,40"], "support,A,population=r1,plies", "40", "41"),
        (["r1,min(B A),,delta,0.20"], "r1,min(A B),,delta", "0.2", "0.3"),
    ],
    ("interval", "lo ≤ delta"): [(["r1,A,,delta,0.02"], "r1,A,,lo", "0.025", "0.026")],
    ("interval", "delta ≤ hi"): [(["r1,A vs B,,delta,0.02"], "r1,A vs B,,hi", "0.015", "0.014")],
    ("interval", "half_width = (hi − lo) / 2"): [
        (["r1,A,,lo,0.10", "r1,A,,hi,0.30"], "r1,A,,half_width", "0.105", "0.106")
    ],
    ("label", "the label is what lo and hi give"): [
        (["r1,A,,hi,0.3", "r1,A,,label,replicates"], "r1,A,,lo", "−0.00", "−0.01")
    ],
    ("label", "the ruling is what lo and hi give"): [
        (["feasibility,A,,lo,−0.14", "feasibility,A,,hi,0"], "feasibility,A,,ruling", "GO", "NO-GO")
    ],
    ("formula", "delta = model − uniform"): [
        (["r2,A,,model,0.50", "r2,A,,uniform,0.30"], "r2,A,,delta", "0.21", "0.22")
    ],
    ("formula", "delta = tracker − uniform"): [
        (["tracker,A,,tracker,0.50", "tracker,A,,uniform,0.30"], "tracker,A,,delta", "0.2", "−0.2")
    ],
    ("formula", "delta = cross − same"): [
        (["stability,A,,cross,0.50", "stability,A,,same,0.30"], "stability,A,,delta", "0.2", "0.8")
    ],
    ("formula", "ratio = model / uniform"): [
        (["capture,A,,model,0.60", "capture,A,,uniform,0.30"], "capture,A,,ratio", "2×", "0.5×")
    ],
    ("formula", "capture_ordinal + pieces_left = 17"): [
        (["endings,min(A B),,capture_ordinal,13.0"], "endings,max(A B),,pieces_left", "4", "3"),
        (["endings,max(A B),,capture_ordinal,13.0"], "endings,min(A B),,pieces_left", "4", "3"),
        (["endings,A,,capture_ordinal,13.0"], "endings,A,,pieces_left", "4", "3"),
    ],
    ("rate", "truncated_rate = truncated / decisions"): [
        (
            ["format,A,,truncated,1", "format,A,,decisions,8"],
            "format,A,,truncated_rate",
            "12%",
            "14%",
        )
    ],
    ("rate", "named_rate = named / usable"): [
        (
            ["opportunity,A,,named,1", "opportunity,A,,usable,4"],
            "opportunity,A,,named_rate",
            "25%",
            "50%",
        )
    ],
    ("rate", "move_well_formed_rate is a whole number over decisions"): [
        (["format,A,,decisions,8"], "format,A,,move_well_formed_rate", "87.5%", "86.5%")
    ],
    ("rate", "truncated_rate is a whole number over decisions"): [
        (["format,A,,decisions,8"], "format,A,,truncated_rate", "100%", "125%")
    ],
    ("rate", "truncated_rate is truncated over a whole number"): [
        (["format,A,,truncated,2"], "format,A,,truncated_rate", "67%", "75%"),
        (["format,A,,truncated,0"], "format,A,,truncated_rate", "0%", "1%"),
        (["format,A,,truncated,1"], "format,A,,truncated_rate", "100%", "125%"),
    ],
    ("rate", "win_rate is a whole number over games"): [([], "games,A,,win_rate", "30%", "35%")],
    ("whole", "mean_named × plies is a whole number"): [
        (["r2,A,,plies,4"], "support,A,,mean_named", "2.25", "2.30")
    ],
    ("sum", "failed = incoherent + malformed"): [
        (["format,A,,incoherent,2", "format,A,,malformed,1"], "format,A,,failed", "3", "4"),
        (["format,A,,incoherent,2"], "format,A,,failed", "9", "1"),
    ],
    ("sum", "games = wins + losses + draws"): [(["games,A,,wins,6"], "games,A,,losses", "4", "5")],
    ("sum", "differences = instrument_differences + inference_differences"): [
        (["design,A vs B,,instrument_differences,4"], "design,A vs B,,differences", "6", "3")
    ],
    ("pool", "a pool's count is the sum of its conditions'"): [
        (["r1,A,,events,5", "r1,B,,events,6"], "r1,A+B,,events", "11", "12"),
        (["r1,A,,events,5"], "r1,A+B,,events", "12", "4"),
    ],
    ("order", "confident ≤ usable"): [
        (["opportunity,A,,usable,5"], "opportunity,A,,confident", "5", "6")
    ],
    ("order", "missed ≤ opportunities"): [
        (["endings,max(A B),,opportunities,2.0"], "endings,max(A B),,missed", "2", "3")
    ],
    ("contrast", "a contrast is one side's value minus the other's"): [
        (["r1,A,,events,5", "r1,B,,events,6"], "r1,A vs B,,events", "−1", "1")
    ],
    ("contrast", "a ratio is one side's delta over the other's"): [
        (["r1,A,,delta,0.20", "r1,B,,delta,0.40"], "r1,A vs B,,ratio", "≥0.5", "≥0.6")
    ],
    ("contrast", "attenuation = 1 − the stratum's delta / the whole delta"): [
        (
            ["r1,A vs B,,delta,0.40", "r1,A vs B,min_pieces=8,delta,0.30"],
            "r1,A vs B,min_pieces=8,attenuation",
            "25%",
            "75%",
        )
    ],
    ("extreme", "min is the least of its members"): [
        (["r1,A,,events,5", "r1,B,,events,6"], "r1,min(A B),,events", "5", "4"),
        (["r1,A,,events,5"], "r1,min(A B),,events", "3", "6"),
    ],
    ("extreme", "max is the greatest of its members"): [
        (["r1,A,,events,5"], "r1,max(A B),,events", "9", "4"),
        (["r1,A,,events,5", "r1,B,,events,6"], "r1,max(A B),,events", "6", "5"),
    ],
    ("extreme", "min ≤ max"): [(["r1,max(B A),,delta,0.20"], "r1,min(A B),,delta", "0.1", "0.3")],
    ("subset", "a count is at most the same count over a wider population"): [
        (["r1,A,,plies,50"], "r2,A,min_ply=14 max_pieces=4,plies", "50", "51"),
        (["format,A,,truncated,5"], "format,A,max_ply=90,truncated", "5", "6"),
        (["capture,A,,captures,5"], "capture,A,target=regent,captures", "5", "6"),
        (["r1,A,,plies,50"], "r1,A,min_pieces=8,plies", "50", "51"),
        (["opportunity,A,,usable,5"], "opportunity,A,en_passant=ignored,usable", "5", "6"),
    ],
    ("across", "mean_named × plies = r1's events"): [
        (["r1,A,,plies,4", "support,A,population=r1,mean_named,2.50"], "r1,A,,events", "10", "11")
    ],
    ("across", "mean_named × plies ≤ r1's events"): [
        (["r2,A,,plies,4", "support,A,,mean_named,2.50"], "r1,A,,events", "11", "9")
    ],
    ("across", "feasibility and stability count the same states"): [
        (["feasibility,A,margin=0.1,states,4"], "stability,A,,states", "4", "5")
    ],
    ("across", "confident_correct ≤ confident_converted"): [
        (
            ["opportunity,A,,confident_converted,4"],
            "capture,A,min_ply=9,confident_correct",
            "4",
            "5",
        )
    ],
    ("size", "games ≤ the declared games"): [([], "r1,A+B,,games", "20", "21")],
    ("size", "games is the declared number"): [([], "games,A,,games", "10", "9")],
    ("size", "a game has one capture of the Regent at most"): [
        ([], "capture,A,target=regent,captures", "10", "11")
    ],
    ("size", "each capture of the Regent is a win"): [
        (["games,A,,win_rate,30%"], "opportunity,A,,converted", "3", "4"),
        (["games,A,first_ply=0,win_rate,30%"], "opportunity,A,first_ply=0,converted", "3", "4"),
    ],
    ("size", "the model has at most 13 turns a game in that band of plies"): [
        ([], "format,A,max_ply=25,decisions", "130", "131")
    ],
    ("size", "the model has at most 12 turns a game in that band of plies"): [
        ([], "format,A,max_ply=24,decisions", "120", "121")
    ],
}
