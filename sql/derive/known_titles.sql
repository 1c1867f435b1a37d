-- One row per title that is a page or a popular article, under its word, most viewed first.
with titles as (
    select
        title,
        true as is_page
    from $page
    union all
    select
        article as title,
        false as is_page
    from $popular
),

reached as (
    select
        titles.title,
        bool_or(titles.is_page) as is_page,
        coalesce(any_value(redirects.article), titles.title) as article
    from titles
    left join $redirects as redirects on titles.title = redirects.title
    group by titles.title
)

select
    $internal.word_of(reached.title) as word,
    reached.title,
    reached.article,
    reached.is_page,
    coalesce(popular.views, 0) as views
from reached
left join $popular as popular on reached.article = popular.article
order by word asc, views desc, reached.title = reached.article desc, reached.title asc
