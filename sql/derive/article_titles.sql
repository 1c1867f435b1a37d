-- One row per title whose views count for a wanted article: its own, and its redirects.
-- Some also have a row for the upper-case first letter that format 1 staged them with.
with titles as (
    select
        position,
        article as title
    from articles
    union all
    select
        articles.position,
        redirects.title
    from $redirects as redirects
    inner join articles on redirects.article = articles.article
),

spelled as (
    select
        position,
        title,
        false as is_upper_cased
    from titles
    union all
    select
        titles.position,
        letters.upper_case || titles.title[2:] as title,
        true as is_upper_cased
    from titles
    inner join letters on titles.title[1] = letters.letter
)

select
    position,
    title,
    bool_and(is_upper_cased) as is_upper_cased
from spelled
group by position, title
