"""Made-up SQL dumps in each schema that Wikimedia has published."""

SCHEMAS = [
    ("page", "page_id page_namespace page_title page_is_redirect page_random page_lang"),
    ("page", "page_id page_namespace page_title page_restrictions page_counter page_is_redirect"),
    ("redirect", "rd_from rd_namespace rd_title"),
    ("redirect", "rd_from rd_namespace rd_title rd_interwiki rd_fragment"),
    ("page_props", "pp_page pp_propname pp_value pp_sortkey"),
    ("linktarget", "lt_id lt_namespace lt_title"),
    ("pagelinks", "pl_from pl_namespace pl_title"),
    ("pagelinks", "pl_from pl_namespace pl_title pl_from_namespace"),
    ("pagelinks", "pl_from pl_namespace pl_title pl_from_namespace pl_target_id"),
    ("pagelinks", "pl_from pl_from_namespace pl_target_id"),
]
PIECES = ["Plane", "_", "ż", "中", "\\'", '\\"', "\\\\", "\\n", "\\0", "),(", ");", ",", "NULL"]


def sql_dump(table, columns, statements, *, row_per_line=False, comments=True):
    """`statements` holds the rows of each INSERT, as text without the brackets."""
    lines = ["-- MySQL dump 10.19"] if comments else []
    lines += [f"DROP TABLE IF EXISTS `{table}`;", f"CREATE TABLE `{table}` ("]
    lines += [f"  `{column}` varbinary(255) DEFAULT NULL," for column in columns.split()]
    lines += [f"  PRIMARY KEY (`{columns.split()[0]}`)", ") ENGINE=InnoDB;", ""]
    lines += [f"/*!40000 ALTER TABLE `{table}` DISABLE KEYS */;"]
    before, between = ("\n", ",\n") if row_per_line else (" ", ",")
    for rows in statements:
        values = between.join(f"({row})" for row in rows)
        lines.append(f"INSERT INTO `{table}` VALUES{before}{values};")
    lines += ["", "-- Dump completed on 2024-03-01 10:06:23"] if comments else []
    return "\n".join([*lines, ""]).encode(errors="surrogateescape")


def random_dump(random):
    table, columns = random.choice(SCHEMAS)
    statements = [
        [
            ",".join(random_field(random, column) for column in columns.split())
            for _ in range(random.randint(1, 12))
        ]
        for _ in range(random.randint(0, 4))
    ]
    layout = {"row_per_line": random.random() < 0.5, "comments": random.random() < 0.5}
    return table, sql_dump(table, columns, statements, **layout)


def random_field(random, column):
    if random.random() < 0.03:
        return random.choice(["NULL", "''", "-1", "-0", "1e-5", "9" * 18, "9" * 19, "'\udcff'"])
    text = "'" + "".join(random.choices(PIECES, k=random.randint(1, 4))) + "'"
    match column.split("_")[-1]:
        case "id" | "from" | "page" | "counter":
            return str(random.randint(0, 12))
        case "namespace" | "redirect":
            return random.choice("00001")
        case "random" | "sortkey":
            return str(random.random())
        case "interwiki" | "fragment":
            return random.choice(["''", "''", "NULL", text])
        case "propname":
            return random.choice(["'disambiguation'", "'disambiguation2'", "'wikibase_item'"])
    return text


def mutated(random, data):
    data = bytearray(data)
    for _ in range(random.randint(1, 3)):
        # Mostly in the second half, where the rows are.
        at = max(random.randrange(len(data)), random.randrange(len(data)))
        new = random.choices(b"'\\(),;\n\r -09NULx\xff\xc5\0", k=random.randint(0, 2))
        data[at : at + random.randint(0, 2)] = new
    return bytes(data)


def write_wiki(folder, database, articles, redirects):
    """The page and redirect dumps of a wiki. `redirects` maps titles to their targets."""
    ids = {title: number for number, title in enumerate([*articles, *redirects], 1)}
    pages = [f"{n},0,'{title}',{int(title in redirects)}" for title, n in ids.items()]
    targets = [f"{ids[title]},0,'{target}'" for title, target in redirects.items()]
    tables = {
        "page": sql_dump("page", "page_id page_namespace page_title page_is_redirect", [pages]),
        "redirect": sql_dump("redirect", SCHEMAS[2][1], [targets] if targets else []),
    }
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{database}-20230301-{table}.sql" for table in tables]
    for path, content in zip(paths, tables.values(), strict=True):
        path.write_bytes(content)
    return paths
