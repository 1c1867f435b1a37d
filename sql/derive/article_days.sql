-- One row per staged row that counts for a wanted article, with that article's position.
-- The staged rows come from served_views.
with own as (
    select
        position,
        article as title
    from $articles
    union all
    select
        articles.position,
        redirects.title
    from $redirects as redirects
    inner join $articles as articles on redirects.article = articles.article
),

-- Format 1 staged every title with an upper-case first letter, which the wiki may not have.
spelled as (
    select
        position,
        title,
        false as is_upper_cased
    from own
    union all
    select
        own.position,
        letters.upper_case || own.title[2:] as title,
        true as is_upper_cased
    from own
    inner join $letters as letters on own.title[1] = letters.letter
),

titles as materialized (
    select
        position,
        title,
        bool_and(is_upper_cased) as is_upper_cased
    from spelled
    group by position, title
)

select
    titles.position,
    served.days,
    served.views
from $served as served
inner join titles on served.title = titles.title
where served.is_upper_cased or not titles.is_upper_cased
