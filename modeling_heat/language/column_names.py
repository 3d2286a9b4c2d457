"""The words by which a column's name tells what it holds. English comes first, then the other measured languages."""

# Whole names.
TEXT = """text review review_text review_body comment feedback sentence body content
    texto texte reseña comentario comentário commentaire kommentar kommentare rezension avis отзыв отзывы комментарий
    текст yorum ulasan komentar レビュー コメント 本文 口コミ 评论 评论内容 评价内容
    تعليق التعليق مراجعة समीक्षा टिप्पणी"""
OTHER_COMMON = "id date timestamp rating score star name email title aspect label"
IDS = ("review id", "id", "response id", "respondent id", "comment id", "feedback id", "ticket id", "uuid")

# Words within a name.
OWN_WORDS = """verbatim opinion remark testimonial tweet message
    opinión opinião avaliação meinung bewertung мнение yorumu 感想 意見 意见"""
ONE_SIDE = """pros cons liked disliked positive negative complaint praise improve improvement suggestion
    ventajas desventajas avantages inconvénients vorteile nachteile prós contras достоинства недостатки плюсы минусы
    artılar eksiler kelebihan kekurangan 良い点 悪い点 优点 缺点 المميزات العيوب"""
EITHER_PARTY = "answer manager management staff agent 回答 إجابة उत्तर"  # and those of RESPONSE
REPLY = """reply replies owner developer merchant seller
    propietario proprietário propriétaire inhaber vendedor vendeur verkäufer desarrollador desenvolvedor développeur
    entwickler владельца продавца разработчика satıcı balasan penjual 返信 回复 商家 رد जवाब"""
TITLE = "title headline título titre titel заголовок başlık judul タイトル 标题 العنوان शीर्षक"
ASIDE = "subject id url link date time author name type language source"
# A name with one word from each of the next two is the owner's reply.
RESPONSE = "response respuesta resposta réponse antwort ответ yanıt yanıtı cevap jawaban"
BUSINESS = """review business management hotel company host
    reseña empresa avaliação avis hôtel établissement bewertung отзыв отеля компании otel işletme ulasan"""
DATE = """date datetime time timestamp day at posted created published submitted
    fecha datum дата tarih tanggal 日付 投稿日 日時 日期 时间 تاريخ التاريخ तारीख दिनांक"""
RATING = """rating star score satisfaction nps recommended
    puntuación valoración calificación estrellas estrelas nota étoiles sterne bewertung оценка рейтинг puan puanı yıldız
    bintang nilai 評価 评分 星级 تقييم التقييم रेटिंग"""
RATING_IF_NUMBERS = "note"  # French; in English it is a remark
RETRIEVAL = "retriev|scrap|crawl|export|fetch|collect|download|extract"  # a pattern: when the reviews were copied

# Cells that are a choice, and not a review.
VERDICTS = "positive negative neutral yes no true false"
