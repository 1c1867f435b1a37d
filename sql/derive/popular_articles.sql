-- One row per article that is among the most viewed in some batch, most viewed first.
with articles as (
    select title from $page
    where not is_redirect
),

-- Format 1 staged every title with an upper-case first letter, which the wiki may not have.
titles as (
    select
        case
            when batches.is_upper_cased and batches.title not in (select title from articles)
                then coalesce(letters.letter || batches.title[2:], batches.title)
            else batches.title
        end as title,
        batches.views
    from $batch_titles as batches
    left join $letters as letters on batches.title[1] = letters.upper_case
),

totals as (
    select
        coalesce(redirects.article, titles.title) as article,
        sum(titles.views)::bigint as views
    from titles
    left join $redirects as redirects on titles.title = redirects.title
    -- A request for a script does not make the article that it is redirected to popular.
    where not regexp_matches(titles.title, $script) or titles.title in (select title from articles)
    group by coalesce(redirects.article, titles.title)
),

-- A wiki that has renamed its main page leaves a redirect under the usual title.
main_pages as (
    select unnest($main_pages) as title
    union
    select article from $redirects
    where list_contains($main_pages, title)
)

select
    article,
    views
from totals
where
    lower(replace(article, '_', '')) not in (select lower(replace(title, '_', '')) from main_pages)
    and article = nfc_normalize(article)
    and (not regexp_matches(article, $not_an_article) or article in (select title from $page))
order by views desc, article asc
