// Qt 5's classes, as locals of a frame that aborts.
#include <cstdlib>
#include <vector>

#include <QtCore>

void hold(const QString &title, QByteArray bytes)
{
    QString empty, accented = QString::fromUtf8("caf\xc3\xa9");
    QChar letter = 'q';
    QStringList words = {"one", "two"};
    QList<int> numbers = {1, 2, 3};
    QList<QPointF> points = {{1, 2}};
    QVector<double> reals = {0.5, 1.5};
    QQueue<int> queue;
    queue.enqueue(4);
    QStack<QString> stack;
    stack.push("top");
    QMap<QString, int> ages = {{"Ann", 31}, {"Bob", 42}};
    QHash<int, QString> names = {{1, "one"}, {2, "two"}};
    QSet<int> set = {5, 6};
    QDate date(2020, 2, 29);
    QTime time(12, 34, 56);
    QUuid uuid("{67c8770b-44f1-410a-ab9a-f9b5446f13ee}");
    QVariant whole = 7, text = QString("held");
    std::vector<QString> mixed = {"in", "vector"};
    abort();
}

int main()
{
    hold("Title", QByteArray("by\0tes", 6));
}
