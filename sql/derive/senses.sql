-- One row per term and candidate sense, with the most viewed candidates of each term only.
with pages as (
    select
        pages.page_id,
        pages.title,
        regexp_replace(pages.title, '_\([^()]+\)$$', '') as plain_title,
        pages.page_id in (select page_id from $disambiguations) as is_disambiguation
    from $page as pages
),

-- The term's own article, and those named like Plane_(geometry).
named as (
    select
        terms.position,
        pages.title
    from $terms as terms
    inner join pages on terms.title = pages.plain_title
    union
    select
        position,
        title
    from $terms
),

reached as (
    select
        named.position,
        coalesce(redirects.article, named.title) as title
    from named
    left join $redirects as redirects on named.title = redirects.title
),

linked as (
    select
        reached.position,
        coalesce(links.target, targets.title) as title
    from reached
    inner join pages on reached.title = pages.title and pages.is_disambiguation
    inner join $pagelinks as links on pages.page_id = links.page_id
    left join $linktarget as targets on links.target_id = targets.target_id
),

offered as (
    select
        position,
        title,
        false as is_chosen
    from reached
    union all
    select
        position,
        title,
        false as is_chosen
    from linked
    union all
    select
        position,
        title,
        true as is_chosen
    from $terms
    union all
    select
        position,
        title,
        true as is_chosen
    from $listed
),

candidates as (
    select
        offered.position,
        coalesce(redirects.article, offered.title) as article,
        bool_or(offered.is_chosen) as is_chosen
    from offered
    left join $redirects as redirects on offered.title = redirects.title
    where offered.title is not null
    group by offered.position, coalesce(redirects.article, offered.title)
)

select
    candidates.position,
    candidates.article
from candidates
left join $popular as popular on candidates.article = popular.article
anti join pages on candidates.article = pages.title and pages.is_disambiguation
where candidates.is_chosen or popular.views is not null
qualify
    candidates.is_chosen
    or row_number() over (
        partition by candidates.position
        order by popular.views desc nulls last, candidates.article asc
    ) <= $most
order by candidates.position, candidates.article
