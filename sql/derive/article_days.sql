-- One row per staged row that counts for a wanted article.
select
    titles.position,
    served.days,
    served.views
from $served as served
inner join titles on served.title = titles.title
where served.is_upper_cased or not titles.is_upper_cased
